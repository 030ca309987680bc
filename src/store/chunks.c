#include "store/chunks.h"

#include "base/hash.h"
#include "base/memory.h"
#include "store/columns.h"
#include "store/page_order.h"
#include "store/schema.h"

/* A chunk whose blob is missing must not look like no chunk, so this is not an inner join. */
#define CHUNKS_WITH_BYTES \
	"SELECT kind, key, (SELECT packed FROM blob WHERE id = blob) FROM chunk WHERE image = ? "

static struct db_value sql_key(uint64_t key)
{
	return sql_int(MIN(key, (uint64_t)INT64_MAX));
}

struct found_chunk read_chunk(const struct cached_image *image, enum chunk_kind kind, uint64_t key,
                              struct arena *arena)
{
	struct cache *cache = image->cache;
	struct found_chunk found = { 0 };
	struct bytes plain;
	sqlite3_stmt *row =
		db_query(cache, CHUNKS_WITH_BYTES "AND kind = ? AND key <= ? ORDER BY key DESC",
	                 sql_int(image->id), sql_int(kind), sql_key(key));

	if (!db_step(cache, row))
		return found;
	found.key = MIN(column_u64(row, 1), key);
	if (decompress_bytes(&cache->compressor, arena, column_bytes(row, 2), &plain))
		found.unpacked = chunk_unpack(kind, found.key, plain, arena);
	sqlite3_reset(row);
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
	sqlite3_stmt *rows = db_query(
		image->cache, CHUNKS_WITH_BYTES "AND kind BETWEEN ? AND ? ORDER BY kind, key",
		sql_int(image->id), sql_int(first_kind), sql_int(last_kind));

	while (db_step(image->cache, rows))
		vec_push_in(arena, &chunks,
		            { column_u32(rows, 0), column_u64(rows, 1),
		              column_bytes_copy(arena, rows, 2) });
	return chunks;
}

uint64_t store_blob(struct cache *cache, struct bytes packed)
{
	/* The bytes are compared too, so a hash that SQLite stores in four bytes is enough. */
	struct db_value hash = sql_int(hash_bytes(packed.data, packed.size, 0) & INT32_MAX);
	int64_t id = db_integer(cache, "SELECT id FROM blob WHERE hash = ? AND packed = ?", hash,
	                        sql_blob(packed));

	if (id)
		return (uint64_t)id;
	db_run(cache, "INSERT OR IGNORE INTO blob (hash, packed) VALUES (?, ?)", hash,
	       sql_blob(packed));
	return (uint64_t)sqlite3_last_insert_rowid(cache->db);
}

void insert_chunks(struct cache *cache, chunk_row_vec rows)
{
	enum {
		OTHER_COLUMNS = 10 /* a blob's hash and its row's header, at most */
	};
	struct inserter table = { .cache = cache, .table = "chunk", .columns = 4 };
	AUTO_VEC u32_vec sizes = { 0 };
	AUTO_FREE uint64_t *blobs = xcalloc(rows.count + 1, sizeof(*blobs));

	vec_for_each(row, &rows)
		vec_push(&sizes, (uint32_t)row->chunk->packed.size + OTHER_COLUMNS);

	AUTO_VEC u32_vec order = page_filling_order(sizes, PAGE_BYTES);
	vec_for_each(index, &order)
		blobs[*index] = store_blob(cache, rows.items[*index].chunk->packed);
	for (size_t i = 0; i < rows.count; i++)
		db_insert(&table, sql_int(rows.items[i].image), sql_int(rows.items[i].chunk->kind),
		          sql_int(rows.items[i].chunk->key), sql_int(blobs[i]));
	inserter_finish(&table);
}

void delete_chunks(const struct cached_image *image, uint64_t parts, struct map *released)
{
	struct cache *cache = image->cache;
	AUTO_VEC u64_vec kinds = { 0 };
	sqlite3_stmt *rows =
		db_query(cache, "SELECT kind, blob FROM chunk WHERE image = ?", sql_int(image->id));

	while (db_step(cache, rows)) {
		uint64_t kind = column_u64(rows, 0);

		if (!(parts >> chunk_part(kind & MAX_CHUNK_KIND) & 1))
			continue;
		map_add(released, column_u64(rows, 1));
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

	sqlite3_stmt *rows = db_query(cache, "SELECT blob FROM chunk");
	while (db_step(cache, rows))
		if (map_get(released, column_u64(rows, 0)).number)
			map_slot(released, column_u64(rows, 0))->number = IN_USE;
	for (size_t i = 0; i < released->capacity; i++)
		if (released->entries[i].value.number &&
		    released->entries[i].value.number != IN_USE)
			vec_push(&unused, released->entries[i].key);
	vec_sort(&unused, compare_u64);
	vec_for_each(id, &unused)
		db_run(cache, "DELETE FROM blob WHERE id = ?", sql_int(*id));
}
