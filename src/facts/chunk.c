#include "facts/chunk.h"

#include "facts/symbol_pack.h"

static chunk_unpacker *const unpackers[CHUNK_KIND_LIMIT] = {
	[CHUNK_SYMBOLS] = symbol_chunk_unpack,

	[CHUNK_FUNCTIONS] = NULL,

	[CHUNK_CODE] = NULL,

	[CHUNK_FEATURES] = NULL,
};

void *chunk_unpack(enum chunk_kind kind, uint64_t key, struct bytes plain, struct arena *arena)
{
	struct reader in = reader_of(plain);

	if ((unsigned)kind >= CHUNK_KIND_LIMIT || !unpackers[kind])
		return NULL;

	void *unpacked = unpackers[kind](&in, key, arena);
	return in.failed || reader_left(&in) ? NULL : unpacked;
}
