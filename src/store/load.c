#include "store/load.h"

#include "store/columns.h"
#include "store/digest.h"
#include "store/padding.h"

enum {
	/* About two distribution kernels' vmlinux. */
	BATCH_ROWS = 1200 * 1000,
	ROWS_FOR_AN_ENTRY = 500,
};

struct loader {
	struct cache *cache;
	struct arena *arena;
	struct map by_id; /* to its facts */
};

size_t batch_length(entry_vec entries)
{
	uint64_t rows = 0;
	size_t length = 0;

	while (length < entries.count && rows < BATCH_ROWS) {
		const struct entry *entry = entries.items[length++];
		rows += ROWS_FOR_AN_ENTRY + entry->symbol_count + entry->function_count +
		        entry->inline_count;
	}
	return length;
}

static struct image_facts *owner_of(const struct loader *loader, sqlite3_stmt *row)
{
	return map_get(&loader->by_id, column_u64(row, IMAGE_COLUMN)).pointer;
}

static void add_symbols(struct arena *arena, sqlite3_stmt *row, symbol_vec *symbols)
{
	struct symbol symbol = read_symbol(arena, row);
	uint32_t padding = read_padding(row);

	vec_push_in(arena, symbols, symbol);
	if (padding)
		vec_push_in(arena, symbols, padding_symbol(&symbol, padding, arena));
}

/* Key order is the order that the facts need for functions. */
static void load_shelf(struct loader *loader, uint32_t shelf)
{
	struct cache *cache = loader->cache;
	struct arena *arena = loader->arena;
	struct image_facts *facts;

	sqlite3_stmt *rows =
		db_query(cache, "SELECT * FROM symbol WHERE shelf = ?", sql_int(shelf));
	while (db_step(cache, rows))
		if ((facts = owner_of(loader, rows)))
			add_symbols(arena, rows, &facts->symbols);

	rows = db_query(cache, "SELECT * FROM function WHERE shelf = ?", sql_int(shelf));
	while (db_step(cache, rows))
		if ((facts = owner_of(loader, rows)))
			vec_push_in(arena, &facts->functions, read_function(arena, rows));

	rows = db_query(cache, "SELECT * FROM file WHERE shelf = ?", sql_int(shelf));
	while (db_step(cache, rows))
		if ((facts = owner_of(loader, rows)))
			vec_push_in(arena, &facts->files, read_file(arena, rows));
}

static void load_bodies(const struct entry *entry, struct image_facts *facts, struct arena *arena)
{
	sqlite3_stmt *rows =
		db_query(entry->cache,
	                 "SELECT unit, entry, instances, id FROM body WHERE id BETWEEN ? AND ?",
	                 sql_int(body_key(entry->id, 0)), sql_int(body_key(entry->id, UINT32_MAX)));

	/* After a gap the digest cannot match, which is how the caller learns of it. */
	while (db_step(entry->cache, rows) && column_u32(rows, 3) == facts->bodies.count) {
		struct body_row body = read_body(rows);
		body.instances.data = arena_copy(arena, body.instances.data, body.instances.size);
		vec_push_in(arena, &facts->bodies, body);
	}
}

static void load_chunks(const struct entry *entry, struct image_facts *facts, struct arena *arena)
{
	sqlite3_stmt *rows = db_query(entry->cache,
	                              "SELECT kind, key, packed FROM chunk "
	                              "WHERE image = ? AND kind BETWEEN 0 AND ? ORDER BY kind, key",
	                              sql_int(entry->id), sql_int(CHUNK_KIND_LIMIT - 1));

	while (db_step(entry->cache, rows))
		vec_push_in(arena, &facts->chunks,
		            { column_u32(rows, 0) % CHUNK_KIND_LIMIT, column_u64(rows, 1),
		              column_bytes_copy(arena, rows, 2) });
}

static int compare_file_ids(const void *a, const void *b)
{
	return COMPARE(((const struct file_row *)a)->id, ((const struct file_row *)b)->id);
}

struct image_facts *load_facts(entry_vec entries, struct arena *arena)
{
	struct image_facts *all = arena_array(arena, struct image_facts, entries.count);
	struct loader loader = { .arena = arena };
	CLEANUP(map_free) struct map shelves = { 0 };

	for (size_t i = 0; i < entries.count; i++) {
		const struct entry *entry = entries.items[i];
		all[i].identity = entry->identity;
		all[i].inline_count = entry->inline_count;
		all[i].sections = entry_sections(entry, arena);
		load_bodies(entry, &all[i], arena);
		load_chunks(entry, &all[i], arena);
		loader.cache = entry->cache;
		map_slot(&loader.by_id, entry->id)->pointer = &all[i];
	}
	vec_for_each(entry, &entries)
		if (map_add(&shelves, (*entry)->shelf))
			load_shelf(&loader, (*entry)->shelf);
	for (size_t i = 0; i < entries.count; i++) {
		vec_sort(&all[i].symbols, compare_symbols_by_name);
		vec_sort(&all[i].files, compare_file_ids);
	}
	map_free(&loader.by_id);
	return all;
}

const char *corrupt_part(const struct entry *entry, const struct image_facts *facts)
{
	static const char *const names[PART_COUNT] = {
		[PART_SYMBOLS] = "the symbols",   [PART_DWARF] = "the debug info",
		[PART_CODE] = "the code facts",   [PART_MODULE_INFO] = "the module info",
		[PART_FEATURES] = "the features",
	};

	if (identity_digest(&entry->identity) != entry->identity_digest)
		return "the identity";
	for (enum part part = 0; part < PART_COUNT; part++)
		if (entry->identity.ranks[part] && part_digest(facts, part) != entry->digests[part])
			return names[part];
	return NULL;
}
