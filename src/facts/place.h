/* Positions inside one image, the same for a kernel and for a module. */
#pragma once

#include "base/vec.h"

/*
 * A section and an offset in it, never a load address. Sections are numbered from 1 in the order
 * of the file's allocated ones, which stripping keeps. Places sort by section, then offset, and
 * bytes may be added to one.
 */
typedef uint64_t place_t;

#define NOWHERE ((place_t)0)

static inline place_t place_in(uint32_t section, uint32_t offset)
{
	return (place_t)section << 32 | offset;
}

static inline uint32_t place_section(place_t place)
{
	return (uint32_t)(place >> 32);
}

static inline uint32_t place_offset(place_t place)
{
	return (uint32_t)place;
}

struct range {
	place_t start;
	place_t end; /* one past the last byte */
};
typedef VEC(struct range) range_vec;

static inline bool range_holds(struct range range, place_t place)
{
	return range.start <= place && place < range.end;
}

static inline bool ranges_hold(const struct range *ranges, size_t count, place_t place)
{
	for (size_t i = 0; i < count; i++)
		if (range_holds(ranges[i], place))
			return true;
	return false;
}

struct section {
	const char *name;
	uint64_t address; /* link-time; 0 in a module's stored facts */
	uint64_t size;
	bool is_code;
	bool is_writable;
};
typedef VEC(struct section) section_vec;

/* NULL if the place names no section of these. */
static inline const struct section *section_of(const section_vec *sections, place_t place)
{
	size_t index = (size_t)place_section(place) - 1;

	return index < sections->count ? &sections->items[index] : NULL;
}

/* The place of the byte at a link-time address; NOWHERE if no section holds it. */
place_t place_at_address(const section_vec *sections, uint64_t address);

/* The indexer converts millions of addresses, so it sorts the sections once and searches those. */
struct section_span {
	uint64_t address;
	uint64_t size;
	place_t start;
};
typedef VEC(struct section_span) section_span_vec;

enum section_filter {
	ALL_SECTIONS,
	NONEMPTY_SECTIONS,
	CODE_SECTIONS, /* and not empty */
};

section_span_vec sections_by_address(const section_vec *sections, enum section_filter filter,
                                     struct arena *arena);
/*
 * NULL if no section holds the address. Symbols and ranges may point just past a section's last
 * byte, so that address counts too, unless another section starts there.
 */
const struct section_span *span_at_address(const section_span_vec *spans, uint64_t address);

static inline place_t place_in_span(const struct section_span *span, uint64_t address)
{
	return span ? span->start + (address - span->address) : NOWHERE;
}
