/* What the name in a spec is, if it is not a function. */
#pragma once

#include "kernel/features.h"
#include "plan/spec.h"

/*
 * For a spec that found nothing: a hint if it names a tracepoint or an address, or is in bpftrace's
 * syntax; else NULL. It lives as long as the target.
 */
const char *not_a_function_hint(struct kernel *kernel, const struct spec *spec);
