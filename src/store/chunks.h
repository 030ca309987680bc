/* The tables `chunk` and `blob`: an image's bulk facts, whose bytes are stored once for all. */
#pragma once

#include "base/map.h"
#include "store/cached_image.h"

struct sqlite3_stmt;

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

/* The ids of a chunk's blobs; 0 for none. With bases, its own is a delta: see deltas.h. */
struct chunk_blobs {
	uint64_t own;
	uint64_t bases[MAX_BASES];
};

struct chunk_row {
	enum chunk_kind kind;
	uint64_t key;
	struct chunk_blobs blobs;
};

/* Of a row that has these columns. */
#define CHUNK_COLUMNS "kind, key, blob, base1, base2"
struct chunk_row read_chunk_row(struct sqlite3_stmt *row);
/* A missing blob gives no bytes, which do not decompress. */
struct bytes load_blob(struct cache *cache, uint64_t id, struct arena *arena);
struct chunk load_chunk(struct cache *cache, const struct chunk_row *row, struct arena *arena);

/* The rest are for a write transaction. */

struct new_chunk {
	uint32_t image;
	struct chunk chunk;
	struct chunk_blobs blobs; /* `own` is 0 until it is known */
};
typedef VEC(struct new_chunk) new_chunk_vec;

void insert_chunks(struct cache *cache, new_chunk_vec chunks);
/* The id of the blob with these bytes; 0 if there is none. */
uint64_t find_blob(struct cache *cache, struct bytes packed);
/* The same, but it is added if there is none. */
uint64_t store_blob(struct cache *cache, struct bytes packed);

/* `parts` has a bit for each. The chunks' blobs and bases are added to the set `released`. */
void delete_chunks(const struct cached_image *image, uint64_t parts, struct map *released);
/* Deletes those of the set that no chunk has any more, as its own or as a base. */
void delete_unused_blobs(struct cache *cache, struct map *released);
