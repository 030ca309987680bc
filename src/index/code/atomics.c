/*
 * Finds the instructions that an alternative can put inside an atomic (LL/SC) sequence.
 *
 * is_probed_address_atomic looks at the patched code. A replacement can add a load-exclusive, or
 * remove the store that ended a sequence, and so change the verdict on what follows it.
 */
#include "index/code/patches.h"

/* Each function here takes the end of the open sequence, or NOWHERE, and returns the new end. */
static place_t after_instruction(const struct code_map *map, place_t place, unsigned classes,
                                 place_t end)
{
	if (classes & CLASS_OPENS_ATOMIC)
		return MIN(place + (map->rules->atomic_window + 1ULL) * map->rules->unit,
		           code_symbol_extent(map, place).end);
	return classes & CLASS_CLOSES_ATOMIC ? NOWHERE : end;
}

/* Follows the code at `source` as if it were at `range`, and marks what is in a sequence. */
static place_t follow(struct code_map *map, struct range range, place_t source, place_t end)
{
	for (place_t place = range.start; place < range.end; place += map->rules->unit) {
		unsigned classes =
			source ? code_decode(map, source + (place - range.start)).classes : 0;

		if (place < end)
			code_set_flags(map, place, INSN_PATCHED);
		end = after_instruction(map, place, classes, end);
	}
	return end;
}

/* The sequence that the unpatched code has open at a place. */
static place_t open_in_file(const struct code_map *map, place_t place)
{
	const uint16_t *flags = code_flags_at(map, place);

	if (!flags || !(*flags & INSN_ATOMIC))
		return NOWHERE;
	for (unsigned left = map->rules->atomic_window; left; left--) {
		place -= map->rules->unit;
		if (code_decode(map, place).classes & CLASS_OPENS_ATOMIC)
			return after_instruction(map, place, CLASS_OPENS_ATOMIC, NOWHERE);
	}
	return NOWHERE;
}

void mark_patched_atomics(struct code_map *map, const alternative_vec *alternatives)
{
	struct range site = { 0 };
	/* The end of the longest sequence that any patching leaves open at the site, and after it.
	 */
	place_t before = NOWHERE, after = NOWHERE;

	vec_for_each(entry, alternatives) {
		if (entry->site != site.start) {
			place_t carried =
				follow(map, (struct range){ site.end, MIN(after, entry->site) },
			               site.end, after);
			place_t original = open_in_file(map, entry->site);

			site = (struct range){ entry->site, entry->site + entry->length };
			before = MAX(carried, original);
			after = follow(map, site, site.start, before);
		}

		place_t end =
			follow(map, site, entry->replacement_length ? entry->replacement : NOWHERE,
		               before);
		after = MAX(after, end);
	}
	follow(map, (struct range){ site.end, after }, site.end, after);
}
