#include "facts/jump.h"

/* A count, then the distances from each jump to the next, then those to their targets. */
enum {
	FALLS_THROUGH = 1,
	HAS_TARGET = 2,
	FLAG_BITS = 2,
};

size_t jumps_pack(const struct jump *jumps, size_t count, struct buffer *out)
{
	buffer_put_varint(out, count);
	for (size_t i = 0; i < count; i++)
		buffer_put_varint(out, (jumps[i].place - jumps[i ? i - 1 : 0].place) << FLAG_BITS |
		                               (jumps[i].falls_through ? FALLS_THROUGH : 0) |
		                               (jumps[i].target ? HAS_TARGET : 0));

	size_t middle = out->size;
	for (size_t i = 0; i < count; i++)
		if (jumps[i].target)
			buffer_put_zigzag(out, (int64_t)(jumps[i].target - jumps[i].place));
	return middle;
}

void *jumps_unpack(struct reader *in, uint64_t key, struct arena *arena)
{
	jump_vec *jumps = arena_new(arena, jump_vec);
	place_t place = key;

	jumps->count = jumps->capacity = read_count(in);
	jumps->items = arena_array(arena, struct jump, jumps->count);
	vec_for_each(jump, jumps) {
		uint64_t word = read_varint(in);

		place += word >> FLAG_BITS;
		*jump = (struct jump){ place, word & HAS_TARGET ? place : NOWHERE,
			               word & FALLS_THROUGH };
	}
	vec_for_each(jump, jumps)
		if (jump->target)
			jump->target += (uint64_t)read_zigzag(in);
	return jumps;
}
