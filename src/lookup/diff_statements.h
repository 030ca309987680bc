/* Whether the line number of a spec means another statement on another kernel. */
#pragma once

#include "plan/plan.h"

/* A function in which the line of a spec has sites. */
struct line_function {
	const char *name;
	const char *path;
	const char *site_function; /* as its first site calls it */
	bool is_entry;             /* that site is */
};

/* What the line of a spec means on one kernel. It outlasts target_reset. */
struct probed_line {
	struct target *target; /* NULL if the spec has no sites */
	VEC(struct line_function) functions;
};

/* For a spec of POINT_LINE. In `arena`. */
struct probed_line probed_line_of(const struct planned_spec *planned, struct arena *arena);

struct statement_change {
	const char *function;
	const char *detail;
	bool is_moved; /* the detail names the line that has the statement now */
};
typedef VEC(struct statement_change) statement_change_vec;

/*
 * One for each function of `before` whose line differs in `after`. The text decides if `sources`
 * has both kernels' trees, and else the debug info. In `arena`.
 */
statement_change_vec find_statement_changes(const struct spec *spec,
                                            const struct probed_line *before, struct target *after,
                                            const struct sources *sources, struct arena *arena);

/*
 * Makes each spec partial, with a note, whose line is another statement than on an earlier kernel.
 * `firsts` has an entry for each spec: its line on the first kernel where it printed any.
 */
void note_statement_changes(struct plan *plan, const struct probed_line *firsts);
