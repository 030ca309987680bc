#include "base/decoder.h"

#include <limits.h>
#include <lzma.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/memory.h"

/* `xz -9` needs 65 MiB. Above the first limit xz uses fewer threads; above the second it fails. */
#define XZ_THREADING_MEMORY ((uint64_t)1 << 30)
#define XZ_MEMORY_LIMIT ((uint64_t)2 << 30)

struct decoder {
	enum codec codec;
	bool at_boundary; /* a stream has ended, and another may follow */
	lzma_stream xz;
	z_stream zlib;
	ZSTD_DStream *zstd;
};

static const struct {
	const char *name;
	const char *magic;
	size_t magic_size;
} codecs[] = {
	[CODEC_XZ] = { "xz", "\3757zXZ\0", 6 },
	[CODEC_GZIP] = { "gzip", "\x1f\x8b\x08", 3 },
	[CODEC_ZSTD] = { "zstd", "\x28\xb5\x2f\xfd", 4 },
	[CODEC_ZLIB] = { "zlib", NULL, 0 },
};

enum codec codec_of(struct bytes start)
{
	for (enum codec codec = CODEC_XZ; codec < CODEC_ZLIB; codec++)
		if (start.size >= codecs[codec].magic_size &&
		    memcmp(start.data, codecs[codec].magic, codecs[codec].magic_size) == 0)
			return codec;
	/* pzstd starts with a frame that decoders skip. */
	if (start.size >= 4 && memcmp(start.data, "\x50\x2a\x4d\x18", 4) == 0)
		return CODEC_ZSTD;
	return CODEC_NONE;
}

static bool start_xz(lzma_stream *xz, unsigned threads)
{
	const lzma_mt options = { .flags = LZMA_CONCATENATED,
		                  .threads = threads,
		                  .memlimit_threading = XZ_THREADING_MEMORY,
		                  .memlimit_stop = XZ_MEMORY_LIMIT };

	if (threads > 1)
		return lzma_stream_decoder_mt(xz, &options) == LZMA_OK;
	return lzma_stream_decoder(xz, XZ_MEMORY_LIMIT, LZMA_CONCATENATED) == LZMA_OK;
}

struct decoder *decoder_new(enum codec codec, unsigned threads)
{
	struct decoder *decoder = xcalloc(1, sizeof(*decoder));
	bool started;

	decoder->codec = codec;
	if (codec == CODEC_XZ) {
		started = start_xz(&decoder->xz, threads);
	} else if (codec == CODEC_ZSTD) {
		decoder->zstd = ZSTD_createDStream();
		started = decoder->zstd;
	} else {
		int gzip_header = codec == CODEC_GZIP ? 16 : 0;
		started = inflateInit2(&decoder->zlib, MAX_WBITS + gzip_header) == Z_OK;
	}
	if (!started)
		out_of_memory_handler();
	return decoder;
}

void decoder_free(struct decoder *decoder)
{
	if (decoder->codec == CODEC_XZ)
		lzma_end(&decoder->xz);
	else if (decoder->codec == CODEC_ZSTD)
		ZSTD_freeDStream(decoder->zstd);
	else
		inflateEnd(&decoder->zlib);
	free(decoder);
}

static void advance(struct decoding *decoding, size_t consumed, size_t produced)
{
	if (consumed)
		decoding->in.data += consumed;
	decoding->in.size -= consumed;
	decoding->out += produced;
	decoding->room -= produced;
}

/* Each step returns NULL, or what is wrong with the stream. */
static const char *step_xz(lzma_stream *xz, struct decoding *decoding)
{
	xz->next_in = decoding->in.data;
	xz->avail_in = decoding->in.size;
	xz->next_out = decoding->out;
	xz->avail_out = decoding->room;

	lzma_ret result = lzma_code(xz, decoding->in_is_last ? LZMA_FINISH : LZMA_RUN);
	advance(decoding, decoding->in.size - xz->avail_in, decoding->room - xz->avail_out);
	decoding->finished = result == LZMA_STREAM_END;
	switch (result) {
	case LZMA_OK:
	case LZMA_STREAM_END:
		return NULL;
	case LZMA_BUF_ERROR:
		return "is truncated";
	case LZMA_MEM_ERROR:
	case LZMA_MEMLIMIT_ERROR:
		return "needs too much memory";
	default:
		return "is corrupt";
	}
}

static const char *step_zlib(struct decoder *decoder, struct decoding *decoding)
{
	z_stream *zlib = &decoder->zlib;
	uInt given = (uInt)MIN(decoding->in.size, UINT_MAX);
	uInt room = (uInt)MIN(decoding->room, UINT_MAX);

	if (decoder->at_boundary) {
		/* As gzip does, treat zeros after a stream as padding. */
		if (!decoding->in.data[0]) {
			advance(decoding, 1, 0);
			return NULL;
		}
		inflateReset(zlib);
	}
	zlib->next_in = decoding->in.data;
	zlib->avail_in = given;
	zlib->next_out = decoding->out;
	zlib->avail_out = room;

	int result = inflate(zlib, Z_NO_FLUSH);
	advance(decoding, given - zlib->avail_in, room - zlib->avail_out);
	decoder->at_boundary = result == Z_STREAM_END;
	if (result == Z_OK || result == Z_STREAM_END)
		return NULL;
	return result == Z_BUF_ERROR ? "is truncated" : "is corrupt";
}

static const char *step_zstd(struct decoder *decoder, struct decoding *decoding)
{
	ZSTD_inBuffer in = { decoding->in.data, decoding->in.size, 0 };
	ZSTD_outBuffer out = { decoding->out, decoding->room, 0 };
	size_t result = ZSTD_decompressStream(decoder->zstd, &out, &in);

	if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge ||
	    ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
		return "needs too much memory";
	if (ZSTD_isError(result))
		return "is corrupt";
	advance(decoding, in.pos, out.pos);
	decoder->at_boundary = result == 0;
	return in.size || out.pos || decoder->at_boundary ? NULL : "is truncated";
}

struct error *decoder_step(struct decoder *decoder, struct decoding *decoding)
{
	const char *fault = NULL;

	if (decoder->at_boundary && !decoding->in.size)
		decoding->finished = true;
	else if (decoder->codec == CODEC_XZ)
		fault = step_xz(&decoder->xz, decoding);
	else if (decoder->codec == CODEC_ZSTD)
		fault = step_zstd(decoder, decoding);
	else
		fault = step_zlib(decoder, decoding);
	return fault ? error_new("%s stream %s", codecs[decoder->codec].name, fault) : NULL;
}

struct error *decode_exactly(enum codec codec, struct bytes in, uint8_t *out, size_t size)
{
	CLEANUP(decoder_free_p) struct decoder *decoder = decoder_new(codec, 1);
	struct decoding decoding = { .in = in, .in_is_last = true, .room = size + 1 };

	decoding.out = out;
	while (!decoding.finished && decoding.room)
		TRY(decoder_step(decoder, &decoding));
	if (decoding.room != 1)
		return error_new("%s stream does not have its stated size", codecs[codec].name);
	return NULL;
}
