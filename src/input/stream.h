/* Bytes that are read once, in order. Streams stack: a member of a tar in an xz in a file. */
#pragma once

#include "base/decoder.h"
#include "input/content.h"

enum {
	/* Each archive and each compression is a layer: a tar.gz of .deb files has five. */
	MAX_LAYERS = 12
};

struct stream {
	/* Gives at least one byte, unless the stream has ended. */
	struct error *(*fill)(struct stream *stream, uint8_t *out, size_t room, size_t *got);
	void (*release)(struct stream *stream); /* may be NULL */
	struct stream *source;                  /* the layer below, or NULL */
	uint8_t *buffer;
	struct bytes pending; /* filled, but not read yet */
	bool has_ended;
	bool has_failed;
};

/* These borrow what they read. */
struct stream *stream_of_file(int fd);
struct stream *stream_of_bytes(struct bytes bytes);
struct stream *stream_decoding(struct stream *source, enum codec codec, unsigned threads);

/* How much has been read of the file at the bottom, which must be from `stream_of_file`. */
uint64_t stream_file_offset(const struct stream *top);

/* Closes the layers from `*top` down to `keep`, which may be NULL, and leaves `*top` at that. */
void stream_close_to(struct stream **top, const struct stream *keep);
void stream_close(struct stream **top);

/* The first CONTENT_PREFIX bytes or all there are, which stay unread. Call it before reading. */
MUST_CHECK struct error *stream_peek(struct stream *stream, struct bytes *start);
/* The next bytes, which hold until the next call; none at the end. */
MUST_CHECK struct error *stream_next(struct stream *stream, struct bytes *bytes);
/* Fills `out`, unless the stream ends first. */
MUST_CHECK struct error *stream_read(struct stream *stream, uint8_t *out, size_t size, size_t *got);
