/* From the addresses in DWARF to places. */
#pragma once

#include "facts/place.h"

struct address_span {
	uint64_t address;
	uint64_t size;
	place_t place;
};

/* A copy serves one thread, as it remembers the last section found. */
struct address_map {
	VEC(struct address_span) spans; /* by address */
	struct address_span last;
};

/* Code that the linker discarded is at address 0 or near it, and so in no code section. */
struct address_map address_map_of(const section_vec *sections, bool code_only, struct arena *arena);

place_t address_map_search(struct address_map *map, uint64_t address);

/* NOWHERE if no section holds it. A section's end counts, unless another starts there. */
static inline place_t place_of_address(struct address_map *map, uint64_t address)
{
	if (likely(address - map->last.address < map->last.size))
		return map->last.place + (address - map->last.address);
	return address_map_search(map, address);
}

/* False if the addresses are not a range of one section. */
static inline bool range_of_addresses(struct address_map *map, uint64_t start, uint64_t end,
                                      struct range *range)
{
	range->start = place_of_address(map, start);
	range->end = range->start + (end - start);
	return range->start != NOWHERE && end - start <= UINT32_MAX - place_offset(range->start);
}
