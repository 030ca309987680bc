/* The tables `chunk` and `blob`: an image's bulk facts, whose bytes are stored once for all. */
#pragma once

#include "base/map.h"
#include "store/cached_image.h"

/* The chunk that a key leads to. */
struct found_chunk {
	uint64_t key;
	void *unpacked; /* from chunk_unpack; NULL if there is none, or it is corrupt */
};

/* The last chunk whose key is at most `key`. */
struct found_chunk read_chunk(const struct cached_image *image, enum chunk_kind kind, uint64_t key,
                              struct arena *arena);
/* The first key above `key`; 0 if there is none. */
uint64_t next_chunk_key(const struct cached_image *image, enum chunk_kind kind, uint64_t key);
/* Ascending. */
u64_vec chunk_keys(const struct cached_image *image, enum chunk_kind kind, struct arena *arena);
/* All those of a range of kinds, known or not, still compressed; by kind, then key. */
chunk_vec load_chunks(const struct cached_image *image, unsigned first_kind, unsigned last_kind,
                      struct arena *arena);

/* The rest are for a write transaction. */

struct chunk_row {
	uint32_t image;
	const struct chunk *chunk;
};
typedef VEC(struct chunk_row) chunk_row_vec;

void insert_chunks(struct cache *cache, chunk_row_vec rows);
/* The id of the blob with these bytes, which is added if there is none. */
uint64_t store_blob(struct cache *cache, struct bytes packed);

/* `parts` has a bit for each. The ids of the chunks' blobs are added to the set `released`. */
void delete_chunks(const struct cached_image *image, uint64_t parts, struct map *released);
/* Deletes those of the set that no chunk has any more. */
void delete_unused_blobs(struct cache *cache, struct map *released);
