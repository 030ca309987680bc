/* store/format1.h: reading. */
#include "store/format1.h"

#include "store/chunks.h"
#include "store/schema.h"

EMBED(adapter_sql, "schema/format-1/adapter.sql");

enum {
	/* It had the types in PART_DWARF, and counted ranks in ones. */
	OLD_PART_COUNT = 5,
	RANK_FACTOR = 10,
};

/* Views are off, so that none from the file can run. Before SQLite 3.35, that stops ours too. */
static void allow_temporary_views(struct cache *cache)
{
	if (sqlite3_libversion_number() >= 3035000)
		return;
	if (db_integer(cache,
	               "SELECT 1 FROM main.sqlite_master WHERE type = 'view' AND lower(name) "
	               "IN ('shelf', 'image', 'path', 'binding', 'section', 'symbol', "
	               "'function', 'file', 'body', 'chunk', 'type')"))
		cache_corrupt(cache, "a view has the name of a table");
	else
		sqlite3_db_config(cache->db, SQLITE_DBCONFIG_ENABLE_VIEW, 1, NULL);
}

void format1_add_adapter(struct cache *cache)
{
	allow_temporary_views(cache);
	db_script(cache, adapter_sql);
}

void format1_remove_adapter(struct cache *cache)
{
	db_script(cache, "DROP VIEW temp.release; DROP VIEW temp.image; DROP VIEW temp.symbol;"
	                 "DROP VIEW temp.function; DROP VIEW temp.file; DROP VIEW temp.chunk;"
	                 "DROP VIEW temp.blob");
	sqlite3_db_config(cache->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
}

/* What the columns `ranks` and `digests` held. */
struct old_parts {
	uint8_t ranks[OLD_PART_COUNT];
	struct digests digests;
};

static struct old_parts read_old_parts(const struct cached_image *image)
{
	struct old_parts parts = { 0 };
	sqlite3_stmt *row = db_query(image->cache, "SELECT ranks, digests FROM image WHERE id = ?",
	                             sql_int(image->id));

	if (!db_step(image->cache, row))
		return parts;

	struct reader ranks = reader_of(column_bytes(row, 0));
	struct reader digests = reader_of(column_bytes(row, 1));
	for (int part = 0; part < OLD_PART_COUNT; part++) {
		parts.ranks[part] = read_u8(&ranks);
		parts.digests.parts[part] = read_u64(&digests);
	}
	parts.digests.identity = read_u64(&digests);
	if (ranks.failed || digests.failed)
		cached_image_corrupt(image, "the identity");
	sqlite3_reset(row);
	return parts;
}

void format1_read_parts(struct cached_image *image)
{
	struct old_parts old = read_old_parts(image);
	struct identity *identity = &image->identity;

	for (int part = 0; part < OLD_PART_COUNT; part++) {
		identity->ranks[part] = (uint8_t)(old.ranks[part] * RANK_FACTOR);
		identity->versions[part] = old.ranks[part] != 0;
	}
	identity->ranks[PART_TYPES] = identity->ranks[PART_DWARF];
	identity->versions[PART_TYPES] = identity->versions[PART_DWARF];
}

/* The new digests are derived from the old ones, so that one that did not match still does not. */
struct digests format1_read_digests(const struct cached_image *image)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	struct old_parts old = read_old_parts(image);
	struct digests digests = old.digests;
	struct image_facts tags = { .chunks = load_chunks(image, CHUNK_TAGS, CHUNK_TAGS, &arena) };

	/* A part's digest is a sum over its rows and chunks. */
	digests.parts[PART_TYPES] = part_digest(&tags, PART_TYPES);
	digests.parts[PART_DWARF] -= digests.parts[PART_TYPES];
	digests.identity +=
		identity_digest(&image->identity) -
		identity_digest_with(&image->identity, (struct bytes){ old.ranks, OLD_PART_COUNT });
	return digests;
}

static bool has_definition(struct cache *cache, type_id tag)
{
	const type_id content_mask = ((type_id)1 << TAG_PREFIX_SHIFT) - 1;
	sqlite3_stmt *rows = db_query(cache, "SELECT packed FROM type WHERE id BETWEEN ? AND ?",
	                              sql_int(tag & ~content_mask), sql_int(tag | content_mask));
	bool found = false;

	while (db_step(cache, rows))
		found |= type_record_is_definition(
			(struct type_record){ .packed = column_bytes(rows, 0) });
	return found;
}

/* Without an index, any module may define a tag that some image defines. */
void format1_modules_defining(struct cache *cache, uint32_t release_id, type_id tag, u32_vec *ids)
{
	if (!has_definition(cache, tag))
		return;

	sqlite3_stmt *rows = db_query(cache, "SELECT id FROM image WHERE release_id = ? AND kind",
	                              sql_int(release_id));
	while (db_step(cache, rows))
		vec_push(ids, column_u32(rows, 0));
}
