/*
 * Reads the cache's rows for many function names in one scan. To resolve each name of a kernel with
 * queries of its own takes several times as long.
 */
#pragma once

#include "target/target.h"

/* What exact look-ups of one source name find in one image. */
struct name_rows {
	struct image *image;
	const char *name;
	function_hit_vec functions;
	symbol_hit_vec symbols;
	symbol_hit_vec suffixed_symbols; /* NAME.isra.0, NAME.part.0 and so on */
};
typedef VEC(struct name_rows) name_rows_vec;

/*
 * Fills an empty heap vector with each name that matches a glob and may be a function: by name,
 * then image. `only` is as for target_symbols. The rows live as long as the target.
 */
void read_name_rows(struct target *target, struct image *only, const char *glob,
                    name_rows_vec *names);
