/* An image's chunks, unpacked once, for the typed readers beside this file. */
#pragma once

#include "facts/table_pack.h"
#include "target/target.h"

/* The last chunk whose key is at most `key`, through chunk_unpack, once; NULL if there is none. */
void *image_chunk(struct image *image, enum chunk_kind kind, uint64_t key);
/* The same, not remembered: for a scan that would otherwise keep every chunk. */
void *image_chunk_in(struct arena *arena, struct image *image, enum chunk_kind kind, uint64_t key);
/* The rows of a table that have this key. */
table image_rows_with_key(struct image *image, enum chunk_kind kind, uint64_t key);
/*
 * The rows that start in a range, for a kind whose chunks are vectors of structs that begin with
 * their place and are sorted by it. Rows from a single chunk are its own, and are not copied.
 */
void *image_rows_in(struct image *image, enum chunk_kind kind, size_t row_size, struct range range,
                    struct arena *arena, size_t *count);
/* The keys of all chunks of a kind, ascending. */
u64_vec image_chunk_keys(struct image *image, enum chunk_kind kind);

/* Records for snapshot_finish that `what` ("a line table") of this image is corrupt. */
void image_corrupt(struct image *image, const char *what);
