/* Whether a site's source line is inside a lexical block, which decides what variables it sees. */
#pragma once

#include "facts/variable.h"
#include "query/site.h"

enum block_containment {
	OUTSIDE_BLOCK,
	INSIDE_BLOCK,
	AT_BLOCK_END,        /* a line without code: the block's last, or the first after it */
	BLOCK_EXTENT_UNKNOWN /* DWARF gives the block no ranges */
};

/* The line of an instruction in the site's own function, or of a call that was inlined into it. */
struct own_line {
	place_t place;
	uint32_t line;
};

/* Keeps the function's lines from one block to the next. Set only `site` and `arena`. */
struct block_search {
	const struct site *site;
	struct arena *arena;
	bool has_own_lines;
	VEC(struct own_line) own_lines;
};

enum block_containment block_containment(struct block_search *search, const struct scope *block);
