/* Symbolizes an instruction: its symbol, its source line and the inlined calls that lead to it. */
#pragma once

#include "query/site.h"

/* As image_body_at, but also for the nops between body_start and the first range. */
const struct body *body_holding(struct image *image, place_t place);

/* The innermost function at a place, and its line. Without debug info, the symbol's name. */
struct site site_at(struct image *image, place_t place);

struct frame {
	const char *function;
	const char *file; /* NULL if unknown */
	uint32_t line;
};
typedef VEC(struct frame) frame_vec;

/* Sets a heap vector to the site's function, then each caller with the line of its call. */
void inline_stack(const struct site *site, frame_vec *frames);

/*
 * Sets a heap vector to the inlined functions whose DW_AT_entry_pc is the site, although their
 * ranges do not contain it. Each has the file and line of its call.
 */
void entered_functions(const struct site *site, frame_vec *frames);

/* A place as the kernel prints it: SYMBOL+OFFSET/SIZE. */
struct symbol_offset {
	const char *symbol; /* the section's name if no symbol comes before the place */
	uint32_t offset;
	uint32_t size;
};

struct symbol_offset symbol_offset_at(struct image *image, place_t place);

/*
 * The place `offset` bytes after `start`, or NOWHERE. In vmlinux that may be in a later section;
 * in a module it may not, because the loader lays the sections out anew.
 */
place_t place_plus(struct image *image, place_t start, uint64_t offset);
