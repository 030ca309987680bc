#include "facts/place.h"

place_t place_at_address(const section_vec *sections, uint64_t address)
{
	for (uint32_t i = 0; i < sections->count; i++) {
		uint64_t offset = address - sections->items[i].address;

		if (offset < sections->items[i].size && offset <= UINT32_MAX)
			return place_in(i + 1, (uint32_t)offset);
	}
	return NOWHERE;
}

static int compare_spans(const void *left, const void *right)
{
	const struct section_span *a = left, *b = right;

	return COMPARE(a->address, b->address)
	               ?: COMPARE(a->size, b->size) ?: COMPARE(a->start, b->start);
}

section_span_vec sections_by_address(const section_vec *sections, enum section_filter filter,
                                     struct arena *arena)
{
	section_span_vec spans = { 0 };

	for (uint32_t i = 0; i < sections->count; i++) {
		const struct section *section = &sections->items[i];

		if ((section->size || filter == ALL_SECTIONS) &&
		    (section->is_code || filter != CODE_SECTIONS))
			vec_push_in(arena, &spans,
			            { section->address, MIN(section->size, UINT32_MAX),
			              place_in(i + 1, 0) });
	}
	vec_sort(&spans, compare_spans);
	return spans;
}

const struct section_span *span_at_address(const section_span_vec *spans, uint64_t address)
{
	size_t after = vec_upper_bound(spans, address, address);
	const struct section_span *span = after ? &spans->items[after - 1] : NULL;

	return span && address - span->address <= span->size ? span : NULL;
}
