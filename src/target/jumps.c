#include "target/jumps.h"

#include "target/rows.h"

/* Those of one chunk that start in a range. They are the chunk's own. */
static jump_vec jumps_within(const jump_vec *chunk, struct range range)
{
	size_t first = range.start ? vec_upper_bound(chunk, place, range.start - 1) : 0;
	size_t end = vec_upper_bound(chunk, place, range.end - 1);

	return (jump_vec){ chunk->items + first, end - first, 0 };
}

jump_vec image_jumps_in(struct image *image, struct range range, struct arena *arena)
{
	AUTO_VEC VEC(jump_vec) pieces = { 0 };
	jump_vec found = { 0 };

	/* From the end, as a chunk leads to the one before it but not to the one after. */
	while (range.start < range.end) {
		const jump_vec *chunk = image_chunk(image, CHUNK_JUMPS, range.end - 1);

		if (!chunk || !chunk->count || chunk->items[0].place >= range.end)
			break;
		if (!pieces.count && chunk->items[0].place <= range.start)
			return jumps_within(chunk, range);
		vec_push(&pieces, jumps_within(chunk, range));
		range.end = chunk->items[0].place;
	}
	for (size_t i = pieces.count; i--;)
		vec_for_each(jump, &pieces.items[i])
			vec_push_in(arena, &found, *jump);
	return found;
}
