#include "facts/chunk.h"

#include "facts/clues.h"
#include "facts/code.h"
#include "facts/jump.h"

#include "facts/symbol_pack.h"

static chunk_unpacker *const unpackers[CHUNK_KIND_LIMIT] = {
	[CHUNK_SYMBOLS] = symbol_chunk_unpack,

	[CHUNK_FUNCTIONS] = NULL,

	[CHUNK_CODE] = code_unpack,
	[CHUNK_ZONES] = zones_unpack,
	[CHUNK_PIECE_CALLS] = piece_calls_unpack,
	[CHUNK_JUMPS] = jumps_unpack,

	[CHUNK_FEATURES] = clues_unpack,
};

void *chunk_unpack(enum chunk_kind kind, uint64_t key, struct bytes plain, struct arena *arena)
{
	struct reader in = reader_of(plain);

	if ((unsigned)kind >= CHUNK_KIND_LIMIT || !unpackers[kind])
		return NULL;

	void *unpacked = unpackers[kind](&in, key, arena);
	return in.failed || reader_left(&in) ? NULL : unpacked;
}
