/*
 * One line has many statement marks in a copy of its function. Some follow each other, as in a
 * macro or a reordered expression, and only the first must be probed. Others are duplicates that
 * the optimizer made for different paths, and all must be. The jumps in the code tell them apart.
 */
#pragma once

#include "query/site.h"

/*
 * `statements` are all those of one copy of a function, by place, then view. Appends the ones at
 * which a pass through `line` begins to `sites`, in `arena`.
 */
void add_pass_starts(const site_vec *statements, uint32_t line, struct arena *arena,
                     site_vec *sites);
