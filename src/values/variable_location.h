/* Where a variable's value truly is when a probe fires. */
#pragma once

#include "values/context.h"

/* Has at least one part, which may say why the variable cannot be read. */
operand_vec locate_variable(const struct probe_context *context,
                            const struct visible_variable *visible);
