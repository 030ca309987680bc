#include "base/compress.h"

#include <zstd.h>

#include "base/memory.h"

enum {
	LEVEL = 1
};

struct bytes compress_bytes(struct compressor *compressor, struct arena *arena, struct bytes plain)
{
	if (!compressor->packer) {
		compressor->packer = ZSTD_createCCtx();
		if (!compressor->packer)
			out_of_memory_handler();
		ZSTD_CCtx_setParameter(compressor->packer, ZSTD_c_compressionLevel, LEVEL);
		ZSTD_CCtx_setParameter(compressor->packer, ZSTD_c_checksumFlag, 1);
	}

	size_t room = ZSTD_compressBound(plain.size);
	AUTO_FREE uint8_t *packed = xmalloc(room);
	size_t size = ZSTD_compress2(compressor->packer, packed, room, plain.data, plain.size);
	/* With room for the worst case, only memory can run out. */
	if (ZSTD_isError(size))
		out_of_memory_handler();
	return (struct bytes){ arena_copy(arena, packed, size), size };
}

bool decompress_bytes(struct compressor *compressor, struct arena *arena, struct bytes packed,
                      struct bytes *plain)
{
	unsigned long long size = ZSTD_getFrameContentSize(packed.data, packed.size);

	/* zstd's "unknown" and "error" sizes are above the limit too. */
	if (size > COMPRESS_LIMIT)
		return false;
	if (!compressor->unpacker)
		compressor->unpacker = ZSTD_createDCtx();
	if (!compressor->unpacker)
		out_of_memory_handler();

	uint8_t *data = arena_alloc(arena, size, 1);
	*plain = (struct bytes){ data, size };
	return ZSTD_decompressDCtx(compressor->unpacker, data, size, packed.data, packed.size) ==
	       size;
}

void compressor_free(struct compressor *compressor)
{
	ZSTD_freeCCtx(compressor->packer);
	ZSTD_freeDCtx(compressor->unpacker);
	*compressor = (struct compressor){ 0 };
}
