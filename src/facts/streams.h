/*
 * Writes and reads chunks that are divided into streams, one for each kind of value. Similar values
 * are then adjacent, which compresses much better than whole records do.
 */
#pragma once

#include "base/buffer.h"
#include "base/compress.h"
#include "facts/chunk.h"

enum {
	MAX_STREAMS = 10
};

/* Makes one thread's chunks. Set `arena`, which will own them, and leave the rest 0. */
struct chunk_writer {
	struct arena *arena;
	struct buffer streams[MAX_STREAMS];
	struct buffer plain; /* the chunk before compression */
	struct compressor compressor;
	int level; /* zstd's; 0 chooses one by the chunk's kind */
};

/* Joins and compresses the first `count` streams, and empties them. */
struct chunk chunk_writer_finish(struct chunk_writer *writer, size_t count, enum chunk_kind kind,
                                 uint64_t key);
/* For a chunk without streams: compresses what the caller put in `plain`, and empties that. */
struct chunk chunk_writer_finish_plain(struct chunk_writer *writer, enum chunk_kind kind,
                                       uint64_t key);
/* The same, where the bytes from `middle` on are of another sort than those before. */
struct chunk chunk_writer_finish_halves(struct chunk_writer *writer, size_t middle,
                                        enum chunk_kind kind, uint64_t key);
/* Compresses again what one of those made, with streams or without. */
struct chunk chunk_writer_repack(struct chunk_writer *writer, struct bytes plain,
                                 enum chunk_kind kind, uint64_t key);
void chunk_writer_free(struct chunk_writer *writer);

void open_streams(struct reader *in, struct reader *streams, size_t count);
/* Fails `in` unless each stream was read exactly to its end. */
void close_streams(struct reader *in, const struct reader *streams, size_t count);
