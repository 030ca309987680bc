/* Whether the line number of a spec means another statement on another kernel. */
#pragma once

#include "plan/plan.h"

struct statement_change {
	const char *function;
	const char *detail;
	bool is_moved; /* the detail names the line that has the statement now */
};
typedef VEC(struct statement_change) statement_change_vec;

/*
 * One for each function in which `before` has sites, and whose line differs in `after`. The text
 * decides if `sources` has both kernels' trees, and else the debug info. In `arena`.
 */
statement_change_vec find_statement_changes(const struct planned_spec *before, struct target *after,
                                            const struct sources *sources, struct arena *arena);

/*
 * For plans of the same specs: makes each spec partial, with a note, whose line is another
 * statement than in the first of the `earlier` plans that has it.
 */
void note_statement_changes(struct plan *plan, const struct plan *const *earlier, size_t count);
/* Whether later plans will be compared with this one, which must then keep its sites. */
bool is_first_with_a_line(const struct plan *plan, const struct plan *const *earlier, size_t count);
