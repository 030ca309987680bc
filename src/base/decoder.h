/* Decompresses the streams that kernels, modules and packages come in, checksums included. */
#pragma once

#include "base/error.h"

enum codec {
	CODEC_NONE,
	CODEC_XZ,
	CODEC_GZIP,
	CODEC_ZSTD,
	CODEC_ZLIB, /* has no magic number */
};

/* By the magic number at the start. */
enum codec codec_of(struct bytes start);

struct decoder;

/* xz uses up to `threads` threads of its own, if that is more than 1. */
struct decoder *decoder_new(enum codec codec, unsigned threads);
void decoder_free(struct decoder *decoder);
DEFINE_CLEANUP(struct decoder *, decoder_free)

struct decoding {
	struct bytes in;
	bool in_is_last; /* no input follows `in` */
	uint8_t *out;
	size_t room;
	bool finished;
};

/* Decodes some more, and advances `in` and `out`. `in` may be empty only if it is the last. */
MUST_CHECK struct error *decoder_step(struct decoder *decoder, struct decoding *decoding);

/* Decodes a whole stream, which must give exactly `size` bytes. `out` has room for one more. */
MUST_CHECK struct error *decode_exactly(enum codec codec, struct bytes in, uint8_t *out,
                                        size_t size);
