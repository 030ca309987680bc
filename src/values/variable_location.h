/* Where a variable's value truly is when a probe fires. */
#pragma once

#include "values/context.h"

/* At least one piece, in the context's arena. A piece may say why it cannot be read. */
operand_vec locate_variable(const struct probe_context *context,
                            const struct visible_variable *visible);
