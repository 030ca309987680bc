/* Where a variable's value truly is when a probe fires. */
#pragma once

#include "probe/vantage.h"

/* Has at least one part, which may say why the variable cannot be read. */
operand_vec locate_variable(const struct vantage *vantage, const struct visible_variable *visible);
