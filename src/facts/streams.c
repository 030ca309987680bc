#include "facts/streams.h"

enum {
	THOROUGH_LEVEL = 6
};

/* zstd's. It takes two or three times as long, and saves too little on the kinds that are large. */
static int level_of(enum chunk_kind kind)
{
	bool is_bulk = kind == CHUNK_SCOPES || kind == CHUNK_LINES || kind == CHUNK_CODE ||
	               kind == CHUNK_JUMPS;

	return is_bulk || chunk_part(kind) == PART_BTF ? 0 : THOROUGH_LEVEL;
}

static struct chunk finish_parts(struct chunk_writer *writer, const size_t *ends, size_t count,
                                 enum chunk_kind kind, uint64_t key)
{
	writer->compressor.level = writer->level ?: level_of(kind);

	struct bytes packed = compress_parts(&writer->compressor, writer->arena,
	                                     buffer_bytes(&writer->plain), ends, count);
	writer->plain.size = 0;
	return (struct chunk){ kind, key, .packed = packed };
}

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
	return finish_parts(writer, ends, count, kind, key);
}

struct chunk chunk_writer_finish_plain(struct chunk_writer *writer, enum chunk_kind kind,
                                       uint64_t key)
{
	return finish_parts(writer, NULL, 0, kind, key);
}

struct chunk chunk_writer_finish_halves(struct chunk_writer *writer, size_t middle,
                                        enum chunk_kind kind, uint64_t key)
{
	return finish_parts(writer, &middle, 1, kind, key);
}

/* Bytes that only happen to read as streams come out the same, in other blocks. */
struct chunk chunk_writer_repack(struct chunk_writer *writer, struct bytes plain,
                                 enum chunk_kind kind, uint64_t key)
{
	struct reader in = reader_of(plain);
	size_t ends[MAX_STREAMS], count = 0;

	while (reader_left(&in) && count < MAX_STREAMS) {
		read_bytes(&in, read_varint(&in));
		ends[count++] = plain.size - reader_left(&in);
	}
	buffer_append(&writer->plain, plain.data, plain.size);
	return finish_parts(writer, ends, in.failed || reader_left(&in) ? 0 : count, kind, key);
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
