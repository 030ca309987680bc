/* Every packed form in a cache. The first byte is a chunk's kind, or past those a body or a type.
 */
#include "facts/body_pack.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	AUTO_VEC u64_vec types = { 0 };

	if (!size)
		return 0;

	struct bytes blob = { data + 1, size - 1 };
	if (data[0] < CHUNK_KIND_LIMIT) {
		if (chunk_list_types(data[0], 0, blob, &types))
			chunk_unpack(data[0], place_in(1, 0), blob, &arena);
		return 0;
	}
	body_unpack(0, &(struct body_row){ .instances = blob }, &arena);
	body_list_unpack(blob, &arena);
	type_unpack(blob, &arena);
	return 0;
}
