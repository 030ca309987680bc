/* Applies the calling convention to a function, where the compiler is known to have kept to it. */
#pragma once

#include "values/context.h"

/*
 * Where a parameter of an out-of-line function is at its entry. NULL unless it is certain that the
 * compiler calls this copy as its prototype reads.
 */
const struct location *convention_location(const struct probe_context *context,
                                           const struct variable *parameter);

/* The result of the function, for a return probe. */
operand_vec convention_result(const struct probe_context *context, struct c_type type);
