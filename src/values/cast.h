/* The :TYPE after an argument, which says how to record its value. */
#pragma once

#include "base/error.h"
#include "values/display.h"

enum {
	MAX_CAST_ELEMENTS = 64,
	/* An int leaves the upper half of its register undefined, so :errno reads the lower. */
	UNTYPED_ERRNO_SIZE = 4
};

/* { 0 } is none. */
struct cast {
	const char *text; /* as it was written, without the array's length */
	enum read_format format;
	uint8_t size;       /* bytes; 0 keeps the value's own size */
	uint8_t bit_offset; /* these two are for bWIDTH@OFFSET/SIZE */
	uint8_t bit_size;
	uint32_t count; /* of an array's elements; 0 if it is not one */
	enum display display;
};

/* u, s or x, with or without a size. */
static inline bool cast_is_number(struct cast cast)
{
	return !cast.bit_size && (cast.format == READ_UNSIGNED || cast.format == READ_SIGNED ||
	                          cast.format == READ_HEX);
}

static inline bool cast_is_string(struct cast cast)
{
	return cast.format == READ_STRING || cast.format == READ_USTRING;
}

/* Its text is in `arena`. */
MUST_CHECK struct error *cast_parse(const char *text, struct arena *arena, struct cast *cast);
/* For a fetch without a C type: the kernel's own type that records a type for display. */
const char *cast_recorded_type(struct cast cast, struct arena *arena);
/* All the types that are one word. */
string_vec cast_names(struct arena *arena);
