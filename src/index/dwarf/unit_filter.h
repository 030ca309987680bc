/* Tells which compilation units a query about a few functions can do without. */
#pragma once

#include "dwarf/die.h"

/*
 * False only if the unit of this root has no copy of a function whose name ends in one of
 * `functions`. Endings count, so that sys_read finds __x64_sys_read and __do_sys_read.
 */
bool unit_may_have_functions(const struct die *root, string_vec functions);
