/* Converts DWARF addresses to places. Consecutive addresses are mostly in the same section. */
#pragma once

#include "facts/place.h"

/* Each thread needs its own copy, because a look-up updates `last`. */
struct address_map {
	section_span_vec spans;
	struct section_span last;
};

/* Code that the linker discarded is at address 0 or near it, and so in no code section. */
static inline struct address_map address_map_of(const section_vec *sections, bool code_only,
                                                struct arena *arena)
{
	enum section_filter filter = code_only ? CODE_SECTIONS : NONEMPTY_SECTIONS;

	return (struct address_map){ .spans = sections_by_address(sections, filter, arena) };
}

/* See span_at_address. */
static inline place_t place_of_address(struct address_map *map, uint64_t address)
{
	if (likely(address - map->last.address < map->last.size))
		return map->last.start + (address - map->last.address);

	const struct section_span *span = span_at_address(&map->spans, address);
	if (span)
		map->last = *span;
	return place_in_span(span, address);
}

/* False if the addresses are not a range of one section. */
static inline bool range_of_addresses(struct address_map *map, uint64_t start, uint64_t end,
                                      struct range *range)
{
	range->start = place_of_address(map, start);
	range->end = range->start + (end - start);
	return range->start != NOWHERE && end - start <= UINT32_MAX - place_offset(range->start);
}
