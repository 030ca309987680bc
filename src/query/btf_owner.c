#include "query/btf_owner.h"

#include "base/str.h"
#include "facts/clone_suffix.h"
#include "query/match.h"
#include "query/sections.h"
#include "target/btf.h"
#include "target/code.h"

#define SHARED_NAME "several functions have this name, and BTF does not tell them apart"
#define OTHER_FILE "BTF may describe another file's function of this name"

enum {
	MAX_SKIPPED_SYMBOLS = 64,
	/* Functions in a row that may all have the FUNCs of one unit that is not theirs. */
	MAX_MISTAKEN_IN_A_ROW = 8,
	/* Copies of headers' functions in a row, each with the FUNC of the first unit to use it. */
	MAX_HEADER_FUNCTIONS_IN_A_ROW = 3,
	MAX_NAMESAKES = 16,
	/* An uncertain run is short, so it cannot be most of a unit with more types. */
	MAX_COUNTED_TYPES = 256,
};

static bool is_code(const struct symbol_hit *hit)
{
	return is_code_section(section_at(hit->image, hit->symbol.place));
}

/* The code with this source name, which may be the static functions of several files. */
static symbol_hit_vec namesakes(struct image *image, const char *name)
{
	struct arena *arena = target_arena(image->target);
	symbol_hit_vec plain = symbols_named(image, MATCH_EXACT, name);
	symbol_hit_vec clones = symbols_named(image, MATCH_PREFIX, arena_concat(arena, name, "."));
	symbol_hit_vec found = { 0 };

	vec_for_each(hit, &plain)
		if (is_code(hit))
			vec_push_in(arena, &found, *hit);
	vec_for_each(hit, &clones)
		if (is_code(hit) && !clone_may_change_parameters(hit->symbol.name))
			vec_push_in(arena, &found, *hit);
	return found;
}

static uint32_t unit_of(struct image *image, uint32_t function)
{
	return btf_type_at(image, function)->size;
}

/* A function, or the .cold part of one, whose name has one symbol and one FUNC. */
struct neighbour {
	place_t place;
	uint32_t unit; /* 0: there is none */
	bool is_static;
	uint32_t function;
};

static struct neighbour function_in_group(struct image *image, struct symbol_group group)
{
	for (size_t i = 0; i < group.count; i++) {
		const struct symbol *symbol = &group.symbols[i];
		enum symbol_role role = symbol_role(symbol->name);

		if (role != ROLE_PLAIN && role != ROLE_COLD)
			continue;

		const char *name = source_name(symbol->name, target_arena(image->target));
		u32_vec found = btf_find(image, BTF_FUNC, name);
		symbol_hit_vec hits = found.count == 1 ? symbols_named(image, MATCH_EXACT, name)
		                                       : (symbol_hit_vec){ 0 };
		if (hits.count == 1)
			return (struct neighbour){ symbol->place, unit_of(image, found.items[0]),
				                   hits.items[0].symbol.binding == BINDING_LOCAL,
				                   found.items[0] };
	}
	return (struct neighbour){ 0 };
}

enum direction {
	BEFORE,
	AFTER
};

static struct neighbour next_function(struct image *image, place_t place, enum direction direction)
{
	for (unsigned i = 0; i < MAX_SKIPPED_SYMBOLS && (direction == AFTER || place_offset(place));
	     i++) {
		struct symbol_group group = direction == AFTER ? image_symbols_after(image, place)
		                                               : image_symbols_at(image, place - 1);
		struct neighbour found = function_in_group(image, group);

		if (found.unit || !group.count)
			return found;
		place = group.symbols[0].place;
	}
	return (struct neighbour){ 0 };
}

/* The functions of one unit that follow a place in one direction. */
struct run {
	unsigned length;
	bool is_certain; /* it is too long to be mistaken, or has a global function */
	place_t end;
	uint32_t beyond; /* unless it is certain, the unit that comes next; 0 if none */
};

static struct run run_from(struct image *image, place_t place, uint32_t unit,
                           enum direction direction)
{
	struct run run = { .end = place };
	struct neighbour next = { .place = place };

	for (unsigned skipped = 0; skipped <= MAX_HEADER_FUNCTIONS_IN_A_ROW && !run.is_certain;) {
		next = next_function(image, next.place, direction);
		if (next.unit == unit) {
			run = (struct run){ run.length + 1,
				            !next.is_static || run.length == MAX_MISTAKEN_IN_A_ROW,
				            next.place, 0 };
			skipped = 0;
			continue;
		}
		if (!skipped++)
			run.beyond = next.unit;
		if (!next.is_static)
			break;
	}
	return run;
}

/* Whether most of the unit's functions in this section lie in `range`. Its FUNCs are in a row. */
static bool holds_most_of_unit(struct image *image, struct range range, uint32_t function)
{
	uint32_t unit = unit_of(image, function);
	size_t inside = 0, outside = 0, counted = 0;

	for (int step = -1; step <= 1; step += 2) {
		for (uint32_t number = function + (step > 0); number >= btf_first_number(image);
		     number += (uint32_t)step) {
			const struct btf_type *type = btf_type_at(image, number);

			if (++counted > MAX_COUNTED_TYPES)
				return false;
			if (type->kind == BTF_FUNC_PROTO || type->kind == BTF_DECL_TAG)
				continue;
			if (type->kind != BTF_FUNC || type->size != unit)
				break;

			symbol_hit_vec hits = symbols_named(image, MATCH_EXACT,
			                                    btf_string_at(image, type->name) ?: "");
			if (hits.count != 1 ||
			    place_section(hits.items[0].symbol.place) != place_section(range.start))
				continue;
			if (range_holds(range, hits.items[0].symbol.place))
				inside++;
			else
				outside++;
		}
	}
	return inside > outside;
}

/* Whether a call ties a static function to earlier code of the FUNC's unit. */
static bool is_tied_to_unit(struct image *image, place_t place, uint32_t function)
{
	place_t earlier = image_earlier_in_file(image, place);

	if (!earlier)
		return false;

	/* A clone has no FUNC, but all that lies between the two is of their file too. */
	struct neighbour first = function_in_group(image, image_symbols_at(image, earlier));
	if (!first.unit)
		first = next_function(image, earlier, AFTER);
	return first.place < place && first.function != function &&
	       first.unit == unit_of(image, function);
}

enum fit {
	FIT_NONE,
	FIT_POSSIBLE,
	FIT_CERTAIN,
};

/* The linker keeps a unit's functions together, and without pahole's -j the units are in order. */
static enum fit fit_of(struct image *image, const struct symbol *symbol, uint32_t function,
                       bool is_only_function)
{
	uint32_t unit = unit_of(image, function);

	if (!unit)
		return FIT_CERTAIN;

	bool is_static = symbol->binding == BINDING_LOCAL;
	struct run before = run_from(image, symbol->place, unit, BEFORE);
	struct run after = run_from(image, symbol->place, unit, AFTER);
	bool has_neighbours = before.length || after.length;
	bool is_in_unit =
		before.is_certain || after.is_certain || (has_neighbours && !is_static) ||
		(before.beyond < unit && (!after.beyond || unit < after.beyond)) ||
		((before.beyond != after.beyond || !before.beyond) &&
	         holds_most_of_unit(image, (struct range){ before.end, after.end + 1 }, function));

	if (!is_in_unit)
		return has_neighbours ? FIT_POSSIBLE : FIT_NONE;
	if (!is_static || !before.length || after.length || !after.beyond)
		return FIT_CERTAIN;
	/*
	 * The last static function of a unit could as well be the first of the next. But if pahole
	 * met that unit earlier, it would have written a FUNC for it.
	 */
	if (is_only_function && after.beyond < unit)
		return FIT_CERTAIN;
	return is_tied_to_unit(image, symbol->place, function) ? FIT_CERTAIN : FIT_POSSIBLE;
}

const char *btf_function_of(struct image *image, const struct symbol *symbol, const char *name,
                            u32_vec functions, uint32_t *chosen)
{
	symbol_hit_vec all = namesakes(image, name);
	enum fit best = FIT_NONE;

	if (all.count > MAX_NAMESAKES || functions.count > MAX_NAMESAKES)
		return SHARED_NAME;
	vec_for_each(function, &functions) {
		enum fit fit = fit_of(image, symbol, *function, functions.count == 1);

		if (fit == FIT_NONE)
			continue;
		if (best != FIT_NONE)
			return SHARED_NAME;
		best = fit;
		*chosen = *function;
	}
	if (best != FIT_CERTAIN)
		return all.count > 1 ? SHARED_NAME : OTHER_FILE;
	vec_for_each(other, &all)
		if (other->symbol.place != symbol->place &&
		    fit_of(image, &other->symbol, *chosen, false) != FIT_NONE)
			return SHARED_NAME;
	return NULL;
}
