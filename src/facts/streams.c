#include "facts/streams.h"

struct chunk chunk_writer_finish(struct chunk_writer *writer, size_t count, enum chunk_kind kind,
                                 uint64_t key)
{
	struct buffer *joined = &writer->plain;
	size_t ends[MAX_STREAMS];

	joined->size = 0;
	for (size_t i = 0; i < count; i++) {
		struct buffer *stream = &writer->streams[i];
		buffer_put_varint(joined, stream->size);
		buffer_append(joined, stream->data, stream->size);
		stream->size = 0;
		ends[i] = joined->size;
	}
	return (struct chunk){ kind, key,
		               compress_parts(&writer->compressor, writer->arena,
		                              buffer_bytes(joined), ends, count) };
}

struct chunk chunk_writer_finish_plain(struct chunk_writer *writer, enum chunk_kind kind,
                                       uint64_t key)
{
	struct bytes packed =
		compress_bytes(&writer->compressor, writer->arena, buffer_bytes(&writer->plain));

	writer->plain.size = 0;
	return (struct chunk){ kind, key, packed };
}

void chunk_writer_free(struct chunk_writer *writer)
{
	for (size_t i = 0; i < MAX_STREAMS; i++)
		buffer_free(&writer->streams[i]);
	buffer_free(&writer->plain);
	compressor_free(&writer->compressor);
}

void open_streams(struct reader *in, struct reader *streams, size_t count)
{
	for (size_t i = 0; i < count; i++)
		streams[i] = reader_of(read_bytes(in, read_varint(in)));
}

void close_streams(struct reader *in, const struct reader *streams, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (streams[i].failed || reader_left(&streams[i]))
			reader_fail(in);
}
