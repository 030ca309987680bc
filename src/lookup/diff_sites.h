/* For diff.c: how one function's sites differ between two kernels. */
#pragma once

#include "lookup/diff.h"
#include "lookup/diff_summary.h"

typedef VEC(const struct site_summary *) site_refs;

struct comparison {
	site_refs before; /* neither is empty */
	site_refs after;
	const char *function;       /* for the changes */
	const char *argument_error; /* why `after` was planned without one argument; or NULL */
	struct arena *arena;
	change_vec *changes;
};

/* Where the code went: clones, inlining and modules. */
void compare_shapes(const struct comparison *comparison);
void compare_verdicts(const struct comparison *comparison);
void compare_arguments(const struct comparison *comparison);

size_t count_accepted(const site_refs *sites);
