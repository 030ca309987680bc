/* zstd frames with a checksum: the form of every packed blob in the cache. */
#pragma once

#include "base/arena.h"

/* No blob unpacks to more than this. */
#define COMPRESS_LIMIT ((size_t)256 << 20)

/* Holds zstd's working memory between calls, for one thread. { 0 } is ready. */
struct compressor {
	void *packer;
	void *unpacker;
	int level; /* zstd's; 0 is a fast one */
};

struct bytes compress_bytes(struct compressor *compressor, struct arena *arena, struct bytes plain);
/* The same for data in parts that end at `ends`. Each part gets its own entropy tables. */
struct bytes compress_parts(struct compressor *compressor, struct arena *arena, struct bytes plain,
                            const size_t *ends, size_t count);
/* False if `packed` is corrupt, or would unpack to more than COMPRESS_LIMIT. */
MUST_CHECK bool decompress_bytes(struct compressor *compressor, struct arena *arena,
                                 struct bytes packed, struct bytes *plain);
/*
 * A delta is a frame that also copies from `base`, as those of `zstd --patch-from` do. With any
 * other base, it fails to decompress or gives the same bytes.
 */
struct bytes compress_delta(struct compressor *compressor, struct arena *arena, struct bytes plain,
                            struct bytes base);
MUST_CHECK bool decompress_delta(struct compressor *compressor, struct arena *arena,
                                 struct bytes packed, struct bytes base, struct bytes *plain);
void compressor_free(struct compressor *compressor);
