/* store/format1.h: migrating. SQLite's journal makes it all or nothing. */
#include "store/chunks.h"
#include "store/format1.h"
#include "store/module_index.h"
#include "store/schema.h"

/* The "legacy" renaming leaves alone the views that a user has added. */
static const char set_old_tables_aside[] =
	"DROP VIEW IF EXISTS kernels; DROP VIEW IF EXISTS modules; DROP VIEW IF EXISTS symbols;"
	"DROP VIEW IF EXISTS aliases; DROP VIEW IF EXISTS functions; DROP VIEW IF EXISTS ranges;"
	"DROP VIEW IF EXISTS inline_instances; DROP VIEW IF EXISTS internal_names;"
	"DROP VIEW IF EXISTS internal_paths; DROP VIEW IF EXISTS internal_bodies;"
	"DROP VIEW IF EXISTS internal_instances; DROP INDEX image_by_name;"
	"PRAGMA legacy_alter_table = ON;"
	"ALTER TABLE image RENAME TO old_image; ALTER TABLE symbol RENAME TO old_symbol;"
	"ALTER TABLE function RENAME TO old_function; ALTER TABLE file RENAME TO old_file;"
	"ALTER TABLE chunk RENAME TO old_chunk";

/* Each table is dropped at once, so that the next one reuses its pages. */
static const char copy_rows[] =
	"INSERT INTO release SELECT * FROM shelf; DROP TABLE shelf;"
	"INSERT INTO image SELECT id, build_id, kind, name, release, arch, banner, shelf,"
	"  symbol_count, function_count, inline_count, 0 FROM old_image; DROP TABLE old_image;"
	"INSERT INTO symbol SELECT * FROM old_symbol; DROP TABLE old_symbol;"
	"INSERT INTO function SELECT * FROM old_function; DROP TABLE old_function;"
	"INSERT INTO file SELECT * FROM old_file; DROP TABLE old_file";

/* In the order of their rows, which fills the pages: see page_order.h. */
static void move_chunks(struct cache *cache)
{
	sqlite3_stmt *rows = db_query(cache, "SELECT image, kind, key, packed FROM old_chunk");

	while (db_step(cache, rows))
		db_run(cache, "INSERT INTO chunk VALUES (?, ?, ?, ?, 0, 0)",
		       sql_int(column_u64(rows, 0)), sql_int(column_u64(rows, 1)),
		       sql_int(column_u64(rows, 2)),
		       sql_int(store_blob(cache, column_bytes(rows, 3))));
	db_reset_statements(cache);
	db_script(cache, "DROP TABLE old_chunk");
}

static void write_parts(const struct cached_image *image, const struct digests *digests)
{
	db_run(image->cache, "UPDATE image SET digest = ? WHERE id = ?", sql_int(digests->identity),
	       sql_int(image->id));
	for (enum part part = 0; part < PART_COUNT; part++)
		if (image->identity.ranks[part])
			cached_image_write_part(image, part, digests->parts[part]);
}

void format1_migrate(struct cache *cache)
{
	CLEANUP(arena_free) struct arena arena = { 0 };

	format1_add_adapter(cache);
	cached_image_vec images = cached_images(cache, &arena);
	struct digests *digests = arena_array(&arena, struct digests, images.count);
	for (size_t i = 0; i < images.count; i++)
		digests[i] = format1_read_digests(images.items[i]);
	db_reset_statements(cache);
	format1_remove_adapter(cache);

	db_script(cache, set_old_tables_aside);
	db_script(cache, schema_tables(FORMAT_VERSION));
	db_script(cache, copy_rows);
	move_chunks(cache);
	for (size_t i = 0; i < images.count; i++)
		write_parts(images.items[i], &digests[i]);
	module_index_add(cache, images);
}
