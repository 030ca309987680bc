#include "facts/clues.h"

void clues_pack(struct clues clues, struct buffer *out)
{
	buffer_put_varint(out, clues.bits);
}

void *clues_unpack(struct reader *in, uint64_t key, struct arena *arena)
{
	struct clues *clues = arena_new(arena, struct clues);

	(void)key;
	clues->bits = read_varint(in);
	return clues;
}
