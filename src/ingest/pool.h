/* The threads behind a runner. The thread that makes a pool is its worker 0, and alone frees it. */
#pragma once

#include "base/runner.h"

/* 0 workers means one for each core that we may use. With 1, no thread is started. */
struct runner *pool_new(unsigned workers);
void pool_free(struct runner *runner);
DEFINE_CLEANUP(struct runner *, pool_free)

/* Calls `step` on every worker that has nothing else to do, until a call gives false. */
void pool_repeat(struct runner *runner, bool (*step)(void *context), void *context);
