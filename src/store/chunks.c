#include "store/chunks.h"

#include "base/hash.h"
#include "base/memory.h"
#include "store/columns.h"
#include "store/page_order.h"
#include "store/schema.h"

enum {
	FIRST_BLOB_COLUMN = 2,
	LAST_BLOB_COLUMN = FIRST_BLOB_COLUMN + MAX_BASES
};

#define SELECT_CHUNKS "SELECT " CHUNK_COLUMNS " FROM chunk WHERE image = ? "

static struct db_value sql_key(uint64_t key)
{
	return sql_int(MIN(key, (uint64_t)INT64_MAX));
}

struct chunk_row read_chunk_row(sqlite3_stmt *row)
{
	return (struct chunk_row){
		.kind = column_u32(row, 0),
		.key = column_u64(row, 1),
		.blobs = { column_u64(row, 2), { column_u64(row, 3), column_u64(row, 4) } },
	};
}

struct bytes load_blob(struct cache *cache, uint64_t id, struct arena *arena)
{
	sqlite3_stmt *row = db_query(cache, "SELECT packed FROM blob WHERE id = ?", sql_int(id));
	struct bytes packed = { (const uint8_t *)"", 0 };

	if (db_step(cache, row))
		packed = column_bytes_copy(arena, row, 0);
	sqlite3_reset(row);
	return packed;
}

struct chunk load_chunk(struct cache *cache, const struct chunk_row *row, struct arena *arena)
{
	struct bytes packed = load_blob(cache, row->blobs.own, arena);
	VEC(struct bytes) bases = { 0 };

	for (size_t i = 0; i < MAX_BASES && row->blobs.bases[i]; i++)
		vec_push_in(arena, &bases, load_blob(cache, row->blobs.bases[i], arena));
	return (struct chunk){ row->kind, row->key, packed, bases.count, bases.items };
}

struct found_chunk read_chunk(const struct cached_image *image, enum chunk_kind kind, uint64_t key,
                              struct arena *arena)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	struct cache *cache = image->cache;
	struct found_chunk found = { 0 };
	struct bytes plain;
	sqlite3_stmt *rows =
		db_query(cache, SELECT_CHUNKS "AND kind = ? AND key <= ? ORDER BY key DESC",
	                 sql_int(image->id), sql_int(kind), sql_key(key));

	if (!db_step(cache, rows))
		return found;

	struct chunk_row row = read_chunk_row(rows);
	struct chunk chunk = load_chunk(cache, &row, &scratch);
	sqlite3_reset(rows);
	found.key = MIN(row.key, key);
	if (chunk_decompress(&cache->compressor, arena, &chunk, &plain))
		found.unpacked = chunk_unpack(kind, found.key, plain, arena);
	if (!found.unpacked)
		cached_image_corrupt(image, "a packed chunk");
	return found;
}

static sqlite3_stmt *select_keys_from(const struct cached_image *image, enum chunk_kind kind,
                                      uint64_t first)
{
	return db_query(
		image->cache,
		"SELECT key FROM chunk WHERE image = ? AND kind = ? AND key >= ? ORDER BY key",
		sql_int(image->id), sql_int(kind), sql_key(first));
}

uint64_t next_chunk_key(const struct cached_image *image, enum chunk_kind kind, uint64_t key)
{
	if (key >= INT64_MAX)
		return 0;
	return (uint64_t)db_first_integer(image->cache, select_keys_from(image, kind, key + 1));
}

u64_vec chunk_keys(const struct cached_image *image, enum chunk_kind kind, struct arena *arena)
{
	u64_vec keys = { 0 };
	sqlite3_stmt *rows = select_keys_from(image, kind, 0);

	while (db_step(image->cache, rows))
		vec_push_in(arena, &keys, column_u64(rows, 0));
	return keys;
}

chunk_vec load_chunks(const struct cached_image *image, unsigned first_kind, unsigned last_kind,
                      struct arena *arena)
{
	chunk_vec chunks = { 0 };
	sqlite3_stmt *rows =
		db_query(image->cache, SELECT_CHUNKS "AND kind BETWEEN ? AND ? ORDER BY kind, key",
	                 sql_int(image->id), sql_int(first_kind), sql_int(last_kind));

	while (db_step(image->cache, rows)) {
		struct chunk_row row = read_chunk_row(rows);
		vec_push_in(arena, &chunks, load_chunk(image->cache, &row, arena));
	}
	return chunks;
}

/* The bytes are compared too, so a hash that SQLite stores in four bytes is enough. */
static struct db_value blob_hash(struct bytes packed)
{
	return sql_int(hash_bytes(packed.data, packed.size, 0) & INT32_MAX);
}

uint64_t find_blob(struct cache *cache, struct bytes packed)
{
	return (uint64_t)db_integer(cache, "SELECT id FROM blob WHERE hash = ? AND packed = ?",
	                            blob_hash(packed), sql_blob(packed));
}

uint64_t store_blob(struct cache *cache, struct bytes packed)
{
	uint64_t id = find_blob(cache, packed);

	if (id)
		return id;
	db_run(cache, "INSERT OR IGNORE INTO blob (hash, packed) VALUES (?, ?)", blob_hash(packed),
	       sql_blob(packed));
	return (uint64_t)sqlite3_last_insert_rowid(cache->db);
}

void insert_chunks(struct cache *cache, new_chunk_vec chunks)
{
	enum {
		OTHER_COLUMNS = 10 /* a blob's hash and its row's header, at most */
	};
	struct inserter table = { .cache = cache, .table = "chunk", .columns = 6 };
	AUTO_VEC u32_vec sizes = { 0 };

	vec_for_each(new, &chunks)
		vec_push(&sizes,
		         new->blobs.own ? 0 : (uint32_t) new->chunk.packed.size + OTHER_COLUMNS);

	AUTO_VEC u32_vec order = page_filling_order(sizes, PAGE_BYTES);
	vec_for_each(index, &order) {
		struct new_chunk *new = &chunks.items[*index];
		new->blobs.own = new->blobs.own ?: store_blob(cache, new->chunk.packed);
	}
	vec_for_each(new, &chunks)
		db_insert(&table, sql_int(new->image), sql_int(new->chunk.kind),
		          sql_int(new->chunk.key), sql_int(new->blobs.own),
		          sql_int(new->blobs.bases[0]), sql_int(new->blobs.bases[1]));
	inserter_finish(&table);
}

void delete_chunks(const struct cached_image *image, uint64_t parts, struct map *released)
{
	struct cache *cache = image->cache;
	AUTO_VEC u64_vec kinds = { 0 };
	sqlite3_stmt *rows = db_query(cache, SELECT_CHUNKS, sql_int(image->id));

	while (db_step(cache, rows)) {
		uint64_t kind = column_u64(rows, 0);

		if (!(parts >> chunk_part(kind & MAX_CHUNK_KIND) & 1))
			continue;
		for (int column = FIRST_BLOB_COLUMN; column <= LAST_BLOB_COLUMN; column++)
			map_add(released, column_u64(rows, column));
		if (!kinds.count || *vec_last(&kinds) != kind)
			vec_push(&kinds, kind);
	}
	vec_for_each(kind, &kinds)
		db_run(cache, "DELETE FROM chunk WHERE image = ? AND kind = ?", sql_int(image->id),
		       sql_int(*kind));
}

/* Table `chunk` is small, so reading all of it costs less than keeping counts or an index. */
void delete_unused_blobs(struct cache *cache, struct map *released)
{
	enum {
		IN_USE = 2
	};
	AUTO_VEC u64_vec unused = { 0 };

	if (!released->count)
		return;

	sqlite3_stmt *rows = db_query(cache, "SELECT " CHUNK_COLUMNS " FROM chunk");
	while (db_step(cache, rows))
		for (int column = FIRST_BLOB_COLUMN; column <= LAST_BLOB_COLUMN; column++)
			if (map_get(released, column_u64(rows, column)).number)
				map_slot(released, column_u64(rows, column))->number = IN_USE;
	for (size_t i = 0; i < released->capacity; i++)
		if (released->entries[i].value.number &&
		    released->entries[i].value.number != IN_USE)
			vec_push(&unused, released->entries[i].key);
	vec_sort(&unused, compare_u64);
	vec_for_each(id, &unused)
		db_run(cache, "DELETE FROM blob WHERE id = ?", sql_int(*id));
}
