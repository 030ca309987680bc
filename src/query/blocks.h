/* Whether a site's line is inside a block of the source. */
#pragma once

#include "facts/variable.h"
#include "query/site.h"

enum standing {
	OUTSIDE_BLOCK,
	INSIDE_BLOCK,
	AT_BLOCK_END,  /* a line without code: the block's last, or the first after it */
	UNPLACED_BLOCK /* it is not known where the block ends */
};

/* An instruction of the site's own function, or of a call that was inlined into it. */
struct spot {
	place_t place;
	uint32_t line;
};

/* What is learnt for one block serves the next. Start with `site` and `arena` alone. */
struct block_search {
	const struct site *site;
	struct arena *arena;
	bool has_spots;
	VEC(struct spot) spots;
};

enum standing block_standing(struct block_search *search, const struct scope *block);
