/* The back end of `funcs`: the function names that a spec can use. */
#pragma once

#include "query/suggestions.h"

struct listed_function {
	const char *name;
	struct image *image;
	bool is_inlined_only;
	bool is_refused; /* `probe` would print no line for it */
};
typedef VEC(struct listed_function) listed_function_vec;

/*
 * Appends the functions that "[MOD:]GLOB" matches by a source name, an alias or sys_NAME. They live
 * as long as the target. Finding none is an error.
 */
MUST_CHECK struct error *list_functions(struct target *target, struct suggester *suggester,
                                        const char *glob, listed_function_vec *functions);

/* Sorts by name, then image, and leaves one item for each such pair. */
void sort_unique_functions(listed_function_vec *functions);
