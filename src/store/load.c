#include "store/load.h"

#include "store/chunks.h"
#include "store/columns.h"
#include "store/format1.h"
#include "store/padding.h"
#include "store/schema.h"

enum {
	/* About two distribution kernels' vmlinux. */
	BATCH_ROWS = 1200 * 1000,
	ROWS_FOR_AN_IMAGE = 500,
};

struct loader {
	struct cache *cache;
	struct arena *arena;
	struct map by_id; /* to its facts */
};

size_t batch_length(cached_image_vec images)
{
	uint64_t rows = 0;
	size_t length = 0;

	while (length < images.count && rows < BATCH_ROWS) {
		const struct cached_image *image = images.items[length++];
		rows += ROWS_FOR_AN_IMAGE + image->symbol_count + image->function_count +
		        image->inline_count;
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
static void load_named_rows(struct loader *loader, uint32_t release_id)
{
	struct cache *cache = loader->cache;
	struct arena *arena = loader->arena;
	struct image_facts *facts;

	sqlite3_stmt *rows =
		db_query(cache, "SELECT * FROM symbol WHERE release_id = ?", sql_int(release_id));
	while (db_step(cache, rows))
		if ((facts = owner_of(loader, rows)))
			add_symbols(arena, rows, &facts->symbols);

	rows = db_query(cache, "SELECT * FROM function WHERE release_id = ?", sql_int(release_id));
	while (db_step(cache, rows))
		if ((facts = owner_of(loader, rows)))
			vec_push_in(arena, &facts->functions, read_function(arena, rows));

	rows = db_query(cache, "SELECT * FROM file WHERE release_id = ?", sql_int(release_id));
	while (db_step(cache, rows))
		if ((facts = owner_of(loader, rows)))
			vec_push_in(arena, &facts->files, read_file(arena, rows));
}

static void load_bodies(const struct cached_image *image, struct image_facts *facts,
                        struct arena *arena)
{
	sqlite3_stmt *rows =
		db_query(image->cache,
	                 "SELECT unit, entry, instances, id FROM body WHERE id BETWEEN ? AND ?",
	                 sql_int(body_key(image->id, 0)), sql_int(body_key(image->id, UINT32_MAX)));

	/* After a gap the digest cannot match, which is how the caller learns of it. */
	while (db_step(image->cache, rows) && column_u32(rows, 3) == facts->bodies.count) {
		struct body_row body = read_body(rows);
		body.instances = arena_copy_bytes(arena, body.instances);
		vec_push_in(arena, &facts->bodies, body);
	}
}

static int compare_file_ids(const void *a, const void *b)
{
	return COMPARE(((const struct file_row *)a)->id, ((const struct file_row *)b)->id);
}

struct image_facts *load_facts(cached_image_vec images, struct arena *arena)
{
	struct image_facts *all = arena_array(arena, struct image_facts, images.count);
	struct loader loader = { .arena = arena };
	CLEANUP(map_free) struct map release_ids = { 0 };

	for (size_t i = 0; i < images.count; i++) {
		const struct cached_image *image = images.items[i];
		all[i].identity = image->identity;
		all[i].inline_count = image->inline_count;
		all[i].sections = cached_image_sections(image, arena);
		load_bodies(image, &all[i], arena);
		all[i].chunks = load_chunks(image, 0, MAX_CHUNK_KIND, arena);
		loader.cache = image->cache;
		map_slot(&loader.by_id, image->id)->pointer = &all[i];
	}
	vec_for_each(image, &images)
		if (map_add(&release_ids, (*image)->release_id))
			load_named_rows(&loader, (*image)->release_id);
	for (size_t i = 0; i < images.count; i++) {
		vec_sort(&all[i].symbols, compare_symbols_by_name);
		vec_sort(&all[i].files, compare_file_ids);
	}
	map_free(&loader.by_id);
	return all;
}

static struct digests read_digests(const struct cached_image *image)
{
	struct cache *cache = image->cache;
	struct digests digests = { 0 };

	if (cache->version == FORMAT_1)
		return format1_read_digests(image);
	digests.identity = (uint64_t)db_integer(cache, "SELECT digest FROM image WHERE id = ?",
	                                        sql_int(image->id));

	sqlite3_stmt *rows = db_query(cache, "SELECT part, digest FROM part WHERE image = ?",
	                              sql_int(image->id));
	while (db_step(cache, rows))
		digests.parts[column_u32(rows, 0) % MAX_PARTS] = column_u64(rows, 1);
	return digests;
}

const char *corrupt_part(const struct cached_image *image, const struct image_facts *facts)
{
	static const char *const names[MAX_PARTS] = {
		[PART_SYMBOLS] = "the symbols",   [PART_DWARF] = "the debug info",
		[PART_CODE] = "the code facts",   [PART_MODULE_INFO] = "the module info",
		[PART_FEATURES] = "the features", [PART_TYPES] = "the types",
		[PART_BTF] = "the BTF",
	};
	struct digests digests = read_digests(image);

	if (identity_digest(&image->identity) != digests.identity)
		return "the identity";
	for (unsigned part = 0; part < MAX_PARTS; part++)
		if (image->identity.ranks[part] && part_digest(facts, part) != digests.parts[part])
			return names[part] ?: "a newer dbgidx's part";
	return NULL;
}
