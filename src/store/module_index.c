/*
 * Most modules define the same few thousand tags, so a row stands for a block of 64 image ids and
 * has a bit for each. The block comes before the key, which keeps writes to a few pages.
 */
#include "store/module_index.h"

#include "facts/table_pack.h"
#include "store/chunks.h"
#include "store/format1.h"
#include "store/schema.h"

enum {
	BLOCK_SIZE = 64
};

/* Some modules of one release id and block. */
struct block {
	struct cache *cache;
	struct db_value release_id;
	struct db_value number;
	cached_image_vec modules;
};

static uint64_t module_bit(const struct cached_image *module)
{
	return (uint64_t)1 << module->id % BLOCK_SIZE;
}

static int compare_modules(const void *left, const void *right)
{
	const struct cached_image *a = *(struct cached_image *const *)left;
	const struct cached_image *b = *(struct cached_image *const *)right;

	return COMPARE(a->release_id, b->release_id) ?: COMPARE(a->id, b->id);
}

static void for_each_block(struct cache *cache, cached_image_vec images,
                           void (*visit)(const struct block *block))
{
	AUTO_VEC cached_image_vec modules = { 0 };

	vec_for_each(image, &images)
		if ((*image)->identity.kind == IMAGE_MODULE)
			vec_push(&modules, *image);
	vec_sort(&modules, compare_modules);
	for (size_t first = 0, end; first < modules.count; first = end) {
		uint32_t release_id = modules.items[first]->release_id;
		uint32_t number = modules.items[first]->id / BLOCK_SIZE;

		for (end = first + 1; end < modules.count; end++)
			if (modules.items[end]->release_id != release_id ||
			    modules.items[end]->id / BLOCK_SIZE != number)
				break;
		visit(&(struct block){ cache,
		                       sql_int(release_id),
		                       sql_int(number),
		                       { modules.items + first, end - first, 0 } });
	}
}

/* For one kind, the bits of the modules that have each key. */
struct kind_keys {
	enum chunk_kind kind;
	struct map modules;
};
typedef VEC(struct kind_keys) kind_keys_vec;

static struct map *keys_of_kind(kind_keys_vec *all, enum chunk_kind kind)
{
	vec_for_each(keys, all)
		if (keys->kind == kind)
			return &keys->modules;
	return &vec_push(all, { .kind = kind })->modules;
}

static void gather_keys(const struct cached_image *module, unsigned first_kind, unsigned last_kind,
                        kind_keys_vec *all)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	chunk_vec chunks = load_chunks(module, first_kind, last_kind, &arena);

	vec_for_each(chunk, &chunks) {
		struct map *modules = keys_of_kind(all, chunk->kind);
		struct bytes plain;

		if (!chunk_decompress(&module->cache->compressor, &arena, chunk, &plain))
			continue;

		struct reader in = reader_of(plain);
		const table *rows = table_unpack(&in, chunk->key, &arena);
		vec_for_each(row, rows)
			map_slot(modules, row->key)->number |= module_bit(module);
	}
}

struct index_row {
	enum chunk_kind kind;
	uint64_t key;
	uint64_t modules;
};
typedef VEC(struct index_row) index_row_vec;

static int compare_rows(const void *left, const void *right)
{
	const struct index_row *a = left, *b = right;

	return COMPARE(a->kind, b->kind) ?: COMPARE(a->key, b->key);
}

/* Sorted. The caller frees them. */
static index_row_vec rows_of(const struct block *block)
{
	AUTO_VEC kind_keys_vec all = { 0 };
	index_row_vec rows = { 0 };

	vec_for_each(module, &block->modules) {
		gather_keys(*module, CHUNK_TAGS, CHUNK_TAGS, &all);
		gather_keys(*module, CHUNK_IS_INDEXED, MAX_CHUNK_KIND, &all);
	}
	vec_for_each(keys, &all) {
		for (size_t i = 0; i < keys->modules.capacity; i++) {
			const struct map_entry *slot = &keys->modules.entries[i];
			if (slot->value.number)
				vec_push(&rows, { keys->kind, slot->key, slot->value.number });
		}
		map_free(&keys->modules);
	}
	vec_sort(&rows, compare_rows);
	return rows;
}

static void add_block(const struct block *block)
{
	AUTO_VEC index_row_vec rows = rows_of(block);

	vec_for_each(row, &rows)
		db_run(block->cache,
		       "INSERT OR IGNORE INTO module_index VALUES (?, ?, ?, ?, ?) "
		       "ON CONFLICT (release_id, block, kind, key) "
		       "DO UPDATE SET modules = modules | excluded.modules",
		       block->release_id, block->number, sql_int(row->kind), sql_int(row->key),
		       sql_int(row->modules));
}

void module_index_add(struct cache *cache, cached_image_vec images)
{
	for_each_block(cache, images, add_block);
}

static void remove_block(const struct block *block)
{
	uint64_t bits = 0;

	vec_for_each(module, &block->modules)
		bits |= module_bit(*module);
	db_run(block->cache,
	       "DELETE FROM module_index WHERE release_id = ? AND block = ? AND modules & ~? = 0",
	       block->release_id, block->number, sql_int(bits));
	db_run(block->cache,
	       "UPDATE module_index SET modules = modules & ~?3 "
	       "WHERE release_id = ?1 AND block = ?2 AND modules & ?3",
	       block->release_id, block->number, sql_int(bits));
}

void module_index_remove(struct cache *cache, cached_image_vec images)
{
	for_each_block(cache, images, remove_block);
}

static uint64_t modules_with_key(const struct block *block, enum chunk_kind kind, uint64_t key)
{
	return (uint64_t)db_integer(block->cache,
	                            "SELECT modules FROM module_index "
	                            "WHERE release_id = ? AND block = ? AND kind = ? AND key = ?",
	                            block->release_id, block->number, sql_int(kind), sql_int(key));
}

static void check_block(const struct block *block)
{
	AUTO_VEC index_row_vec rows = rows_of(block);
	uint64_t missing = 0;

	vec_for_each(row, &rows)
		missing |= row->modules & ~modules_with_key(block, row->kind, row->key);
	vec_for_each(module, &block->modules)
		if (missing & module_bit(*module))
			cached_image_corrupt(*module, "the index rows");
}

void module_index_check(struct cache *cache, cached_image_vec images)
{
	if (cache->version != FORMAT_1)
		for_each_block(cache, images, check_block);
}

/*
 * Moves to the next block that has the key, and gives its modules; 0 after the release's last. A
 * seek that misses shows which block comes next, so each block costs one.
 */
static uint64_t next_block_with_key(struct block *block, enum chunk_kind kind, uint64_t key)
{
	for (int64_t number = block->number.integer + 1; number <= UINT32_MAX / BLOCK_SIZE;) {
		sqlite3_stmt *row = db_query(
			block->cache,
			"SELECT block, kind, key, modules FROM module_index "
			"WHERE release_id = ? AND (block, kind, key) >= (?, ?, ?) ORDER BY 1, 2, 3",
			block->release_id, sql_int(number), sql_int(kind), sql_int(key));
		if (!db_step(block->cache, row))
			break;

		block->number = sql_int(MAX(column_u32(row, 0), number));
		bool has_key = column_u64(row, 1) == kind && column_u64(row, 2) == key;
		uint64_t modules = has_key ? column_u64(row, 3) : 0;
		sqlite3_reset(row);
		if (modules)
			return modules;
		number = MAX(block->number.integer, number + 1);
	}
	return 0;
}

void find_modules_with_key(struct cache *cache, uint32_t release_id, enum chunk_kind kind,
                           uint64_t key, u32_vec *ids)
{
	struct block block = { cache, sql_int(release_id), .number = sql_int(UINT64_MAX) };
	uint64_t modules;

	while (cache->version != FORMAT_1 && (modules = next_block_with_key(&block, kind, key))) {
		sqlite3_stmt *rows = db_query(cache,
		                              "SELECT id FROM image WHERE id BETWEEN ?1 * 64 AND "
		                              "?1 * 64 + 63 AND ?2 >> id % 64 & 1",
		                              block.number, sql_int(modules));
		while (db_step(cache, rows))
			vec_push(ids, column_u32(rows, 0));
	}
}

void modules_defining(struct cache *cache, uint32_t release_id, type_id tag, u32_vec *ids)
{
	if (cache->version == FORMAT_1)
		format1_modules_defining(cache, release_id, tag, ids);
	find_modules_with_key(cache, release_id, CHUNK_TAGS, tag >> TAG_PREFIX_SHIFT, ids);
}
