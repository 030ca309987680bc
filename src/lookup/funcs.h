/* The names that a spec can use: what `funcs` lists. */
#pragma once

#include "query/suggestions.h"

struct listed_function {
	const char *name;
	struct image *image;
	bool is_inlined_only;
	bool is_refused; /* the kernel accepts a probe on none of its entries */
};
typedef VEC(struct listed_function) listed_function_vec;

/*
 * Appends, for as long as the target lives, the functions that "[MOD:]GLOB" matches: by their
 * source names, with aliases, and with system calls as sys_NAME too. None is an error.
 */
MUST_CHECK struct error *list_functions(struct target *target, struct suggester *suggester,
                                        const char *glob, listed_function_vec *functions);

/* Sorts by name, then image, and leaves one item for each such pair. */
void merge_functions(listed_function_vec *functions);
