/* The jumps within functions. Calls are omitted, because they return. */
#pragma once

#include "base/buffer.h"
#include "facts/chunk.h"
#include "facts/place.h"

struct jump {
	place_t place;
	place_t target;     /* NOWHERE: out of the function, or through a register */
	bool falls_through; /* the next instruction may run instead */
};
/* CHUNK_JUMPS, by place. */
typedef VEC(struct jump) jump_vec;

/* Gives the size of `out` before the targets. The chunk's key is the first jump's place. */
size_t jumps_pack(const struct jump *jumps, size_t count, struct buffer *out);
chunk_unpacker jumps_unpack;
