/*
 * Finds the instructions that is_probed_address_atomic takes to be inside an LL/SC sequence.
 *
 * It looks at the patched code. An alternative can add a load-exclusive, or remove the store that
 * ended a sequence, and so change the verdict on what follows it.
 */
#include "index/code/patches.h"

/* What aarch64_insn_is_load_ex and aarch64_insn_is_store_ex match, and the flags for the result. */
struct masks {
	unsigned opens;
	unsigned closes;
	unsigned flag;
	unsigned patched_flag;
};

/* A module is indexed without its kernel, so both the older and the newer masks are followed. */
static const struct masks all_masks[] = {
	{ CLASS_LOAD_EXCLUSIVE | CLASS_LOAD_ACQUIRE, CLASS_STORE_EXCLUSIVE | CLASS_STORE_RELEASE,
	  INSN_ATOMIC, INSN_PATCHED_ATOMIC },
	{ CLASS_LOAD_EXCLUSIVE, CLASS_STORE_EXCLUSIVE, INSN_EXCLUSIVE, INSN_PATCHED_EXCLUSIVE },
};

static place_t window_end(const struct code_map *map, place_t load, place_t symbol_end)
{
	return MIN(load + (map->rules->atomic_window + 1ULL) * map->rules->unit, symbol_end);
}

void mark_atomic_sequence(struct code_map *map, struct range rest)
{
	place_t end = window_end(map, rest.start, rest.end);
	unsigned unit = map->rules->unit;

	for (const struct masks *masks = all_masks; masks < all_masks + ARRAY_SIZE(all_masks);
	     masks++) {
		if (!(code_decode(map, rest.start).classes & masks->opens))
			continue;
		for (place_t place = rest.start + unit; place < end; place += unit) {
			code_set_flags(map, place, masks->flag);
			if (code_decode(map, place).classes & masks->closes)
				break;
		}
	}
}

/*
 * Follows the code at `source` as if it were at `range`, and marks what is in a sequence. It takes
 * the end of the open sequence, or NOWHERE, and returns the new end.
 */
static place_t follow(struct code_map *map, const struct masks *masks, struct range range,
                      place_t source, place_t end)
{
	for (place_t place = range.start; place < range.end; place += map->rules->unit) {
		struct instruction found = code_decode(map, source + (place - range.start));
		unsigned classes = source ? found.classes : 0;

		if (place < end)
			code_set_flags(map, place, masks->patched_flag);
		if (classes & masks->opens)
			end = window_end(map, place, code_symbol_extent(map, place).end);
		else if (classes & masks->closes)
			end = NOWHERE;
	}
	return end;
}

/* The end of the sequence that the unpatched code has open at a place. */
static place_t open_in_file(const struct code_map *map, const struct masks *masks, place_t place)
{
	const uint32_t *flags = code_flags_at(map, place);

	if (!flags || !(*flags & masks->flag))
		return NOWHERE;
	for (unsigned left = map->rules->atomic_window; left; left--) {
		place -= map->rules->unit;
		if (code_decode(map, place).classes & masks->opens)
			return window_end(map, place, code_symbol_extent(map, place).end);
	}
	return NOWHERE;
}

static void follow_alternatives(struct code_map *map, const struct masks *masks,
                                const alternative_vec *alternatives)
{
	struct range site = { 0 };
	/* Where the longest sequence ends that may be open at the site, and after the site. */
	place_t before = NOWHERE, after = NOWHERE;

	vec_for_each(entry, alternatives) {
		if (entry->site != site.start) {
			struct range between = { site.end, MIN(after, entry->site) };
			place_t carried = follow(map, masks, between, site.end, after);
			place_t original = open_in_file(map, masks, entry->site);

			site = (struct range){ entry->site, entry->site + entry->length };
			before = MAX(carried, original);
			after = follow(map, masks, site, site.start, before);
		}

		place_t source = entry->replacement_length ? entry->replacement : NOWHERE;
		place_t end = follow(map, masks, site, source, before);
		after = MAX(after, end);
	}
	follow(map, masks, (struct range){ site.end, after }, site.end, after);
}

void mark_patched_atomics(struct code_map *map, const alternative_vec *alternatives)
{
	for (size_t i = 0; i < ARRAY_SIZE(all_masks); i++)
		follow_alternatives(map, &all_masks[i], alternatives);
}
