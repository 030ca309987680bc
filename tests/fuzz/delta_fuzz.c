/* Deltas. The input's halves are a base and the bytes to store; its last two bytes corrupt those.
 */
#include <assert.h>

#include "base/similarity.h"
#include "facts/streams.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool decompresses_to(struct chunk_writer *writer, const struct chunk *chunk,
                            struct bytes expected)
{
	struct bytes plain;

	if (!chunk_decompress(&writer->compressor, writer->arena, chunk, &plain))
		return false;
	assert(plain.size == expected.size && memcmp(plain.data, expected.data, plain.size) == 0);
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	CLEANUP(chunk_writer_free) struct chunk_writer writer = { .arena = &arena };
	CLEANUP(similarity_free) struct similarity_index index = { 0 };
	uint32_t found[MAX_BASES];

	if (size < 2)
		return 0;

	struct bytes base = { data, size / 2 }, plain = { data + size / 2, size - size / 2 };
	similarity_add(&index, base);

	size_t count = find_similar(&index, plain, found, MAX_BASES);
	assert(count == 0 || (count == 1 && found[0] == 0));

	struct chunk whole = chunk_writer_repack(&writer, base, CHUNK_LINES, 0);
	struct chunk delta = { .packed = compress_delta(&writer.compressor, &arena, plain, base),
		               .base_count = 1,
		               .bases = &whole.packed };
	assert(decompresses_to(&writer, &delta, plain));
	assert(decompresses_to(&writer, &whole, base));

	uint8_t *broken = arena_copy(&arena, delta.packed.data, delta.packed.size);
	broken[data[size - 2] % delta.packed.size] ^= data[size - 1];
	delta.packed.data = broken;
	decompresses_to(&writer, &delta, plain);
	return 0;
}
