/* For diff.c: how one function's sites differ between two kernels. */
#pragma once

#include "lookup/diff.h"

typedef VEC(const struct planned_site *) planned_site_refs;

struct comparison {
	planned_site_refs before; /* neither is empty */
	planned_site_refs after;
	const char *function;       /* for the changes */
	const char *argument_error; /* why `after` was planned without one argument; or NULL */
	struct arena *arena;
	change_vec *changes;
};

/* Where the code went: clones, inlining and modules. */
void compare_shapes(const struct comparison *comparison);
void compare_verdicts(const struct comparison *comparison);
void compare_arguments(const struct comparison *comparison);

/* The name by which sites are grouped: "sys_NAME" for a system call. */
const char *site_function_name(const struct planned_site *site, struct arena *arena);
size_t count_accepted(const planned_site_refs *sites);
