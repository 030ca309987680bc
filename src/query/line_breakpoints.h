/*
 * Chooses where to probe a source line so that each execution of it is one hit.
 *
 * One line has many is_stmt rows in a copy of its function. Some run one after another, as in a
 * macro or a reordered expression, and only the first of those must be probed. Others are
 * duplicates that the optimizer made for different paths, and all of those must be. The control
 * flow tells them apart.
 */
#pragma once

#include "query/site.h"

/*
 * `statements` are all those of one copy of a function, by place, then view. Appends to `sites`,
 * in `arena`, the ones at which an execution of `line` begins.
 */
void add_line_breakpoints(const site_vec *statements, uint32_t line, struct arena *arena,
                          site_vec *sites);
