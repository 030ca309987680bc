#include "target/jumps.h"

#include "target/rows.h"

jump_vec image_jumps_in(struct image *image, struct range range, struct arena *arena)
{
	_Static_assert(offsetof(struct jump, place) == 0, "image_rows_in reads it there");
	jump_vec found = { 0 };

	found.items =
		image_rows_in(image, CHUNK_JUMPS, sizeof(struct jump), range, arena, &found.count);
	return found;
}
