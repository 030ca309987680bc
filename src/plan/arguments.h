/* The arguments of a spec at each of its sites. */
#pragma once

#include "base/map.h"
#include "plan/plan.h"
#include "values/evaluate.h"

/*
 * Where arguments are kept. Evaluating one takes far more memory than its result, and most results
 * repeat a few names, types and reasons. Start with the two arenas alone.
 */
struct argument_pool {
	struct arena *arena;        /* may change between specs */
	struct arena *string_arena; /* for what they repeat */
	struct string_map strings;
	struct map c_types; /* declarations, by type id */
};

void argument_pool_free(struct argument_pool *pool);

/* An argument that no longer depends on the arena in which it was evaluated. */
struct argument argument_keep(struct argument_pool *pool, const struct argument_spec *spec,
                              const char *name, const struct evaluation *evaluation);

/*
 * Sets the arguments of a spec's sites, and has the back end encode them. A variable or member that
 * exists at none of the sites is an error that suggests others. Whatever else cannot be read
 * is an unavailable argument.
 */
MUST_CHECK struct error *resolve_arguments(const struct plan *plan, const argument_spec_vec *specs,
                                           struct planned_site *sites, size_t count,
                                           struct argument_pool *pool);
