/* One argument at one site. */
#pragma once

#include "values/names.h"

/*
 * Each fills in all of `argument` but its name. If there is a problem, the argument is unavailable
 * for that reason; otherwise the kernel accepts it.
 */

/* A path, or raw syntax. */
struct problem evaluate_spec(const struct names *names, const struct argument_spec *spec,
                             struct argument *argument);
struct problem evaluate_value(const struct probe_context *context, struct value value,
                              struct cast cast, struct argument *argument);
