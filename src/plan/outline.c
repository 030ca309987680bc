#include "plan/outline.h"

static string_vec copy_strings(const string_vec *strings, struct arena *arena)
{
	string_vec copy = { 0 };

	vec_for_each(string, strings)
		vec_push_in(arena, &copy, arena_strdup(arena, *string));
	return copy;
}

const struct plan *plan_outline(const struct plan *plan, const spec_vec *specs, struct arena *arena)
{
	struct plan *outline = arena_new(arena, struct plan);

	outline->kernel = arena_new(arena, struct kernel);
	outline->kernel->target = plan->kernel->target;
	outline->notes = copy_strings(&plan->notes, arena);
	vec_reserve_in(arena, &outline->specs, specs->count);
	vec_for_each(planned, &plan->specs)
		vec_push_in(arena, &outline->specs,
		            { .spec = &specs->items[planned - plan->specs.items],
		              .status = planned->status,
		              .error = arena_strdup(arena, planned->error),
		              .hint = arena_strdup(arena, planned->hint),
		              .notes = copy_strings(&planned->notes, arena),
		              .site_count = planned->site_count,
		              .accepted_count = planned->accepted_count,
		              .printed_count = planned->printed_count,
		              .is_repeat = planned->is_repeat,
		              .is_too_large = planned->is_too_large });
	return outline;
}
