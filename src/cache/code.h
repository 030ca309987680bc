/* An image's code facts, unpacked as they are touched. An image without any finds nothing. */
#pragma once

#include "cache/target.h"
#include "facts/clues.h"
#include "facts/code.h"

struct marked_place {
	place_t place;
	unsigned marks; /* enum mark; 0 if there is no such instruction */
};

static inline bool image_has_instructions(const struct image *image)
{
	return image->identity.ranks[PART_CODE] >= CODE_FROM_BYTES;
}

/* The instruction that holds a place, and the first that starts after it in its section. */
struct marked_place image_instruction_at(struct image *image, place_t place);
struct marked_place image_instruction_after(struct image *image, place_t place);

bool image_has_ftrace_site(struct image *image, struct range range);
/* Never NULL. */
const struct zones *image_zones(struct image *image);
/* The places that call or jump to a `.part` symbol, ascending. */
u64_vec image_piece_callers(struct image *image, place_t piece);
/* Of a kernel. */
struct clues image_clues(struct image *image);
