#include "index/dwarf/addresses.h"

static int compare_spans(const void *left, const void *right)
{
	const struct address_span *a = left, *b = right;

	return a->address != b->address ? COMPARE(a->address, b->address)
	                                : COMPARE(a->size, b->size);
}

struct address_map address_map_of(const section_vec *sections, bool code_only, struct arena *arena)
{
	struct address_map map = { 0 };

	for (size_t i = 0; i < sections->count; i++) {
		const struct section *section = &sections->items[i];
		if (section->size && (section->is_code || !code_only))
			vec_push_in(arena, &map.spans,
			            { section->address, MIN(section->size, UINT32_MAX),
			              place_in((uint32_t)i + 1, 0) });
	}
	vec_sort(&map.spans, compare_spans);
	return map;
}

place_t address_map_search(struct address_map *map, uint64_t address)
{
	size_t after = vec_upper_bound(&map->spans, address, address);

	if (!after)
		return NOWHERE;
	map->last = map->spans.items[after - 1];

	uint64_t offset = address - map->last.address;
	return offset <= map->last.size ? map->last.place + offset : NOWHERE;
}
