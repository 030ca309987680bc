/* An image's stored rows and chunks, for the typed readers beside this file. */
#pragma once

#include "target/target.h"

/* The last chunk whose key is at most `key`, through chunk_unpack, once; NULL if there is none. */
void *image_chunk(struct image *image, enum chunk_kind kind, uint64_t key);
/* The same, not remembered: for a scan that would otherwise keep every chunk. */
void *image_chunk_in(struct arena *arena, struct image *image, enum chunk_kind kind, uint64_t key);
/* The keys of all chunks of a kind, ascending. */
u64_vec image_chunk_keys(struct image *image, enum chunk_kind kind);

/* The row's bytes hold until the next call. False, and damage is recorded, if there is none. */
bool image_body_row(struct image *image, uint32_t id, struct body_row *row);
/* Empty, and damage is recorded, if there is none. */
struct bytes image_type_record(struct image *image, type_id id);

/* Records for snapshot_finish that `what` ("a line table") of this image is damaged. */
void image_corrupt(struct image *image, const char *what);
