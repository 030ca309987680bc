#include "input/stream.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

enum {
	BUFFER_SIZE = 128 << 10
};

static struct error *fill(struct stream *stream, uint8_t *out, size_t room, size_t *got)
{
	*got = 0;
	if (stream->has_ended)
		return NULL;

	struct error *error = stream->fill(stream, out, room, got);
	stream->has_failed = error;
	stream->has_ended = error || !*got;
	return error;
}

static uint8_t *buffer_of(struct stream *stream)
{
	if (!stream->buffer)
		stream->buffer = xmalloc(BUFFER_SIZE);
	return stream->buffer;
}

struct error *stream_read(struct stream *stream, uint8_t *out, size_t size, size_t *got)
{
	*got = MIN(size, stream->pending.size);
	if (*got) {
		memcpy(out, stream->pending.data, *got);
		stream->pending.data += *got;
		stream->pending.size -= *got;
	}
	while (*got < size && !stream->has_ended) {
		size_t more;

		TRY(fill(stream, out + *got, size - *got, &more));
		*got += more;
	}
	return NULL;
}

struct error *stream_peek(struct stream *stream, struct bytes *start)
{
	if (!stream->pending.size) {
		size_t got;

		TRY(stream_read(stream, buffer_of(stream), CONTENT_PREFIX, &got));
		stream->pending = (struct bytes){ stream->buffer, got };
	}
	*start = stream->pending;
	return NULL;
}

struct error *stream_next(struct stream *stream, struct bytes *bytes)
{
	*bytes = stream->pending;
	stream->pending.size = 0;
	if (bytes->size)
		return NULL;
	bytes->data = buffer_of(stream);
	return fill(stream, stream->buffer, BUFFER_SIZE, &bytes->size);
}

void stream_close_to(struct stream **top, const struct stream *keep)
{
	while (*top != keep) {
		struct stream *stream = *top;

		*top = stream->source;
		if (stream->release)
			stream->release(stream);
		free(stream->buffer);
		free(stream);
	}
}

void stream_close(struct stream **top)
{
	stream_close_to(top, NULL);
}

struct stream *stream_of_bytes(struct bytes bytes)
{
	struct stream *stream = xmalloc(sizeof(*stream));

	*stream = (struct stream){ .pending = bytes, .has_ended = true };
	return stream;
}

struct file_stream {
	struct stream stream;
	int fd;
	off_t offset;
};

static struct error *fill_from_file(struct stream *stream, uint8_t *out, size_t room, size_t *got)
{
	struct file_stream *file = (struct file_stream *)stream;
	ssize_t size = TEMP_FAILURE_RETRY(pread(file->fd, out, room, file->offset));

	if (size < 0)
		return error_errno("cannot read");
	file->offset += size;
	*got = (size_t)size;
	return NULL;
}

struct stream *stream_of_file(int fd)
{
	struct file_stream *file = xmalloc(sizeof(*file));

	*file = (struct file_stream){ .stream.fill = fill_from_file, .fd = fd };
	return &file->stream;
}

uint64_t stream_file_offset(const struct stream *top)
{
	while (top->source)
		top = top->source;
	return (uint64_t)((const struct file_stream *)top)->offset;
}

struct decoded_stream {
	struct stream stream;
	struct decoder *decoder;
	struct decoding decoding;
};

static struct error *fill_by_decoding(struct stream *stream, uint8_t *out, size_t room, size_t *got)
{
	struct decoded_stream *decoded = (struct decoded_stream *)stream;
	struct decoding *decoding = &decoded->decoding;

	decoding->out = out;
	decoding->room = room;
	while (decoding->room == room && !decoding->finished) {
		if (!decoding->in.size && !decoding->in_is_last) {
			TRY(stream_next(stream->source, &decoding->in));
			decoding->in_is_last = !decoding->in.size;
		}
		TRY(decoder_step(decoded->decoder, decoding));
	}
	*got = room - decoding->room;
	return NULL;
}

static void release_decoder(struct stream *stream)
{
	decoder_free(((struct decoded_stream *)stream)->decoder);
}

struct stream *stream_decoding(struct stream *source, enum codec codec, unsigned threads)
{
	struct decoded_stream *decoded = xmalloc(sizeof(*decoded));

	*decoded = (struct decoded_stream){
		.stream = { .fill = fill_by_decoding,
		            .release = release_decoder,
		            .source = source },
		.decoder = decoder_new(codec, threads),
	};
	return &decoded->stream;
}
