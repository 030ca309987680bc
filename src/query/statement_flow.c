#include "query/statement_flow.h"

#include "target/jumps.h"

static int compare_steps(const void *a, const void *b)
{
	const struct flow_step *x = a, *y = b;
	int order = COMPARE(x->place, y->place) ?: COMPARE(x->kind, y->kind);

	order = order ?: COMPARE((uintptr_t)x->statement, (uintptr_t)y->statement);
	return order ?: COMPARE(x->target, y->target);
}

size_t first_step_at(const flow_step_vec *steps, place_t place)
{
	return place == NOWHERE ? NO_STEP : vec_upper_bound(steps, place, place - 1);
}

static void add_jumps(flow_step_vec *steps, const struct site *site)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	const struct instance *whole = site->body->instances.items;

	for (uint32_t i = 0; i < whole->range_count; i++) {
		struct range range = whole->ranges[i];
		jump_vec jumps = image_jumps_in(site->at.image, range, &scratch);

		vec_for_each(jump, &jumps) {
			bool stays = instance_holds(whole, jump->target);

			vec_push(steps, { .place = jump->place,
			                  .kind = jump->falls_through ? FLOW_BRANCH : FLOW_JUMP,
			                  .target = stays ? jump->target : NOWHERE });
		}
		if (range.start < range.end)
			vec_push(steps, { .place = range.end - 1, .kind = FLOW_JUMP });
	}
}

flow_step_vec statement_flow(const site_vec *statements)
{
	flow_step_vec steps = { 0 };

	vec_for_each(statement, statements)
		vec_push(&steps, { .place = statement->at.place,
		                   .kind = FLOW_STATEMENT,
		                   .statement = statement });
	add_jumps(&steps, statements->items);
	vec_sort(&steps, compare_steps);
	return steps;
}
