#include "base/compress.h"

#include <zstd.h>

#include "base/memory.h"

enum {
	LEVEL = 1,
	SMALLEST_BLOCK = 400, /* below this, separate entropy tables do not pay */
	BLOCK_OVERHEAD = 32,
};

static ZSTD_CCtx *packer_of(struct compressor *compressor)
{
	if (!compressor->packer) {
		compressor->packer = ZSTD_createCCtx();
		if (!compressor->packer)
			out_of_memory_handler();
		ZSTD_CCtx_setParameter(compressor->packer, ZSTD_c_checksumFlag, 1);
	}
	ZSTD_CCtx_setParameter(compressor->packer, ZSTD_c_compressionLevel,
	                       compressor->level ?: LEVEL);
	return compressor->packer;
}

struct bytes compress_parts(struct compressor *compressor, struct arena *arena, struct bytes plain,
                            const size_t *ends, size_t count)
{
	ZSTD_CCtx *packer = packer_of(compressor);
	ZSTD_outBuffer out = { .size = ZSTD_compressBound(plain.size) + count * BLOCK_OVERHEAD };
	ZSTD_inBuffer in = { .src = plain.data };
	AUTO_FREE uint8_t *packed = out.dst = xmalloc(out.size);
	size_t left = ZSTD_CCtx_setPledgedSrcSize(packer, plain.size);

	for (size_t i = 0; i < count && !left; i++) {
		if (ends[i] - in.pos < SMALLEST_BLOCK || plain.size - ends[i] < SMALLEST_BLOCK)
			continue;
		in.size = ends[i];
		left = ZSTD_compressStream2(packer, &out, &in, ZSTD_e_flush);
	}
	in.size = plain.size;
	/* With room for the worst case, only memory can run out. */
	if (left || ZSTD_compressStream2(packer, &out, &in, ZSTD_e_end))
		out_of_memory_handler();
	return (struct bytes){ arena_copy(arena, packed, out.pos), out.pos };
}

struct bytes compress_bytes(struct compressor *compressor, struct arena *arena, struct bytes plain)
{
	return compress_parts(compressor, arena, plain, NULL, 0);
}

struct bytes compress_delta(struct compressor *compressor, struct arena *arena, struct bytes plain,
                            struct bytes base)
{
	if (ZSTD_isError(ZSTD_CCtx_refPrefix(packer_of(compressor), base.data, base.size)))
		out_of_memory_handler();
	return compress_bytes(compressor, arena, plain);
}

bool decompress_delta(struct compressor *compressor, struct arena *arena, struct bytes packed,
                      struct bytes base, struct bytes *plain)
{
	unsigned long long size = ZSTD_getFrameContentSize(packed.data, packed.size);

	/* zstd's "unknown" and "error" sizes are above the limit too. */
	if (size > COMPRESS_LIMIT)
		return false;
	if (!compressor->unpacker)
		compressor->unpacker = ZSTD_createDCtx();
	if (!compressor->unpacker)
		out_of_memory_handler();

	/* This holds for one frame only. */
	if (base.size &&
	    ZSTD_isError(ZSTD_DCtx_refPrefix(compressor->unpacker, base.data, base.size)))
		out_of_memory_handler();

	uint8_t *data = arena_alloc(arena, size, 1);
	*plain = (struct bytes){ data, size };
	return ZSTD_decompressDCtx(compressor->unpacker, data, size, packed.data, packed.size) ==
	       size;
}

bool decompress_bytes(struct compressor *compressor, struct arena *arena, struct bytes packed,
                      struct bytes *plain)
{
	return decompress_delta(compressor, arena, packed, (struct bytes){ 0 }, plain);
}

void compressor_free(struct compressor *compressor)
{
	ZSTD_freeCCtx(compressor->packer);
	ZSTD_freeDCtx(compressor->unpacker);
	*compressor = (struct compressor){ 0 };
}
