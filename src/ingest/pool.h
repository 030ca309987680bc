/* A thread pool. The thread that creates it is worker 0, and only that thread may free it. */
#pragma once

#include "base/runner.h"

/* 0 workers means one for each core that we may use. With 1, no thread is started. */
struct runner *pool_new(unsigned workers);
void pool_free(struct runner *runner);
DEFINE_CLEANUP(struct runner *, pool_free)

/* Calls `step` on every idle worker, again and again, until a call returns false. */
void pool_repeat(struct runner *runner, bool (*step)(void *context), void *context);
