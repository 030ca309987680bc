#include "target/symbols.h"

#include "facts/symbol_pack.h"
#include "target/rows.h"
#include "target/target_state.h"

/* `next` is where the following group starts, in any section, or NOWHERE. */
static place_t group_end(struct image *image, place_t start, place_t next)
{
	const struct section *section = section_of(image_sections(image), start);

	if (place_section(next) == place_section(start))
		return next;
	if (!section)
		return start;
	return MAX(start, place_in(place_section(start), (uint32_t)section->size));
}

/* The group that ends before index `after`. */
static struct symbol_group group_before(const struct symbol_chunk *chunk, size_t after)
{
	const struct symbol *symbols = chunk->symbols.items;
	size_t first = after - 1;

	while (first && symbols[first - 1].place == symbols[first].place)
		first--;
	return (struct symbol_group){ .symbols = &symbols[first], .count = after - first };
}

struct symbol_group image_symbols_at(struct image *image, place_t place)
{
	const struct symbol_chunk *chunk = image_chunk(image, CHUNK_SYMBOLS, place);
	size_t after = chunk ? vec_upper_bound(&chunk->symbols, place, place) : 0;

	if (!after || place_section(chunk->symbols.items[after - 1].place) != place_section(place))
		return (struct symbol_group){ 0 };

	struct symbol_group group = group_before(chunk, after);
	place_t next =
		after < chunk->symbols.count ? chunk->symbols.items[after].place : chunk->next;
	group.end = group_end(image, group.symbols->place, next);
	return group;
}

static place_t next_in_kallsyms(const struct symbol_chunk *chunk, size_t from)
{
	for (size_t i = from; i < chunk->symbols.count; i++)
		if (chunk->symbols.items[i].in_kallsyms)
			return chunk->symbols.items[i].place;
	return chunk->next_in_kallsyms;
}

static struct symbol_group find_in_kallsyms(struct image *image, place_t place)
{
	for (place_t key = place; key && place_section(key) == place_section(place);) {
		const struct symbol_chunk *chunk = image_chunk(image, CHUNK_SYMBOLS, key);

		if (!chunk)
			break;

		size_t after = vec_upper_bound(&chunk->symbols, place, key);
		while (after && !chunk->symbols.items[after - 1].in_kallsyms)
			after--;
		if (!after) {
			key = chunk->previous_in_kallsyms < key ? chunk->previous_in_kallsyms
			                                        : NOWHERE;
			continue;
		}

		struct symbol_group group = group_before(chunk, after);
		if (place_section(group.symbols->place) != place_section(place))
			break;
		group.end = group_end(image, group.symbols->place, next_in_kallsyms(chunk, after));
		return group;
	}
	return (struct symbol_group){ 0 };
}

/* The rules ask about one probe's symbol several times in a row. */
struct symbol_group image_kallsyms_at(struct image *image, place_t place)
{
	struct symbol_group *recent = &image->state->recent_kallsyms;

	if (!recent->count || place < recent->symbols->place || place >= recent->end)
		*recent = find_in_kallsyms(image, place);
	return *recent;
}

/* The place of the first symbol after `place`, in any section; or NOWHERE. */
static place_t next_place(struct image *image, place_t place)
{
	const struct symbol_chunk *chunk = image_chunk(image, CHUNK_SYMBOLS, place);

	if (!chunk) {
		u64_vec keys = image_chunk_keys(image, CHUNK_SYMBOLS);
		return keys.count ? keys.items[0] : NOWHERE;
	}

	size_t after = vec_upper_bound(&chunk->symbols, place, place);
	return after < chunk->symbols.count ? chunk->symbols.items[after].place : chunk->next;
}

struct symbol_group image_symbols_after(struct image *image, place_t place)
{
	place_t next = next_place(image, place);

	if (next <= place || place_section(next) != place_section(place))
		return (struct symbol_group){ 0 };

	struct symbol_group group = image_symbols_at(image, next);
	return group.count && group.symbols->place == next ? group : (struct symbol_group){ 0 };
}
