/* Records the jumps within each function, from which a query finds the entries to a source line. */
#include "facts/clone_suffix.h"
#include "index/code/map.h"

/*
 * Whether another function starts at a place. A .cold symbol belongs to the one that jumps there.
 */
static bool starts_function(const struct code_map *map, place_t place)
{
	size_t count = vec_upper_bound(map->symbols, place, place);
	const struct symbol *symbol = count ? &map->symbols->items[count - 1] : NULL;

	return symbol && symbol->place == place && symbol->name[0] != '$' &&
	       !has_clone_suffix(symbol->name, "cold");
}

void record_jump(struct code_map *map, struct range symbol, place_t place,
                 struct instruction instruction)
{
	/* Execution continues after a call, and after the trap of a WARN. */
	if (instruction.classes & (CLASS_CALL | CLASS_TRAP) ||
	    (instruction.classes & CLASS_UNSTEPPABLE &&
	     !(instruction.classes & CLASS_COMPUTED_JUMP)))
		return;

	struct jump jump = { .place = place,
		             .falls_through = instruction.classes & CLASS_CONDITIONAL };
	if (instruction.classes & CLASS_DIRECT) {
		jump.target = code_branch_target(map, place, instruction);
		jump.falls_through = !(instruction.classes & CLASS_ALWAYS_JUMPS);
	}
	if (!range_holds(symbol, jump.target) && starts_function(map, jump.target))
		jump.target = NOWHERE;
	vec_push(&map->jumps, jump);
}

void record_table_jump(struct code_map *map, place_t place, place_t target)
{
	if (code_flags_at(map, place) && code_flags_at(map, target))
		vec_push(&map->jumps, { place, target, true });
}

static int compare_jumps(const void *a, const void *b)
{
	const struct jump *x = a, *y = b;

	return COMPARE(x->place, y->place) ?: COMPARE(x->target, y->target);
}

void finish_jumps(struct code_map *map)
{
	jump_vec *jumps = &map->jumps;
	size_t sorted = 0, count = 0;

	/* The scan found its jumps in order: only the few from the tables need sorting. */
	while (sorted < jumps->count &&
	       (!sorted || compare_jumps(&jumps->items[sorted - 1], &jumps->items[sorted]) <= 0))
		sorted++;

	AUTO_VEC jump_vec rest = { 0 };
	for (size_t i = sorted; i < jumps->count; i++)
		vec_push(&rest, jumps->items[i]);
	vec_sort(&rest, compare_jumps);
	for (size_t end = jumps->count; rest.count;)
		jumps->items[--end] =
			sorted && compare_jumps(&jumps->items[sorted - 1], vec_last(&rest)) > 0
				? jumps->items[--sorted]
				: rest.items[--rest.count];

	/* A jump label that starts out as a jump can become a nop. */
	vec_for_each(jump, jumps) {
		if (count && !compare_jumps(&jumps->items[count - 1], jump))
			jumps->items[count - 1].falls_through |= jump->falls_through;
		else
			jumps->items[count++] = *jump;
	}
	jumps->count = count;
}
