/* The packed form of the line table. */
#pragma once

#include "facts/line.h"
#include "facts/streams.h"

/* The rows of one contiguous range of code. A chunk's key is its first row's place. */
struct line_page {
	uint32_t unit;
	place_t end;
	line_vec rows;      /* at least one */
	bool has_image_ids; /* false as unpacked: `file` is the unit's number, not an id */
};

struct chunk lines_pack(const struct line_page *page, struct chunk_writer *writer);
/* Gives a struct line_page. */
chunk_unpacker lines_unpack;

/* A file_row's `line_chunks` is a list of these. */
struct line_span {
	place_t key; /* of a chunk that has lines of the file */
	uint32_t first_line;
	uint32_t last_line;
};

/* `previous` is the key of the span before, or NOWHERE. */
void line_span_put(struct buffer *out, place_t previous, struct line_span span);
struct line_span line_span_read(struct reader *in, place_t previous);
