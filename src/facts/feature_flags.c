#include "facts/feature_flags.h"

void feature_flags_pack(struct feature_flags flags, struct buffer *out)
{
	buffer_put_varint(out, flags.bits);
}

void *feature_flags_unpack(struct reader *in, uint64_t key, struct arena *arena)
{
	struct feature_flags *flags = arena_new(arena, struct feature_flags);

	(void)key;
	flags->bits = read_varint(in);
	return flags;
}
