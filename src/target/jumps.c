#include "target/jumps.h"

#include "target/rows.h"

static void reverse(jump_vec *jumps)
{
	for (size_t i = 0; i < jumps->count / 2; i++) {
		struct jump first = jumps->items[i];

		jumps->items[i] = jumps->items[jumps->count - 1 - i];
		jumps->items[jumps->count - 1 - i] = first;
	}
}

/* From the end, as a chunk leads to the one before it but not to the one after. */
jump_vec image_jumps_in(struct image *image, struct range range, struct arena *arena)
{
	jump_vec found = { 0 };

	for (place_t end = range.end; end > range.start;) {
		const jump_vec *chunk = image_chunk(image, CHUNK_JUMPS, end - 1);

		if (!chunk || !chunk->count || chunk->items[0].place >= end)
			break;
		for (size_t i = vec_upper_bound(chunk, place, end - 1);
		     i && chunk->items[i - 1].place >= range.start; i--)
			vec_push_in(arena, &found, chunk->items[i - 1]);
		end = chunk->items[0].place;
	}
	reverse(&found);
	return found;
}
