/* Deleting entries. The commit gives their pages back to the file system. */
#include "store/columns.h"
#include "store/inventory.h"
#include "store/parts.h"
#include "store/type_walk.h"

static void delete_entry(struct cache *cache, const struct entry *entry)
{
	struct db_value id = sql_int(entry->id);

	if (entry->identity.kind == IMAGE_KERNEL)
		db_run(cache, "DELETE FROM binding WHERE kernel = ?", id);
	db_run(cache, "DELETE FROM binding WHERE module = ?", id);
	db_run(cache, "DELETE FROM path WHERE image = ?", id);
	db_run(cache, "DELETE FROM section WHERE image = ?", id);
	db_run(cache, "DELETE FROM image WHERE id = ?", id);
}

static void delete_unused_types(struct cache *cache)
{
	CLEANUP(type_walk_free) struct type_walk walk = { .cache = cache };
	AUTO_VEC u64_vec unused = { 0 };
	sqlite3_stmt *rows = db_query(cache, "SELECT kind, key, packed FROM chunk");

	while (db_step(cache, rows)) {
		enum chunk_kind kind = column_u32(rows, 0) % CHUNK_KIND_LIMIT;
		if (chunk_kind_uses_types(kind))
			type_walk_chunk(&walk, &(struct chunk){ kind, column_u64(rows, 1),
			                                        column_bytes(rows, 2) });
	}
	rows = db_query(cache, "SELECT id FROM type");
	while (db_step(cache, rows))
		if (!map_get(&walk.reached, column_u64(rows, 0)).number)
			vec_push(&unused, column_u64(rows, 0));
	vec_for_each(id, &unused)
		db_run(cache, "DELETE FROM type WHERE id = ?", sql_int(*id));
	map_clear(&cache->stored_types);
}

void inventory_remove_chosen(struct inventory *inventory)
{
	struct cache *cache = inventory->cache;
	entry_vec entries = { 0 };
	bool had_types = false;

	vec_for_each(item, &inventory->items)
		if (item->chosen)
			vec_push_in(&inventory->arena, &entries, item->entry);
	for (enum part part = 0; part < PART_COUNT; part++)
		delete_part(cache, entries, part);
	vec_for_each(entry, &entries) {
		delete_entry(cache, *entry);
		had_types |= (*entry)->identity.ranks[PART_DWARF] > 0;
	}
	db_run(cache, "DELETE FROM shelf WHERE id NOT IN (SELECT shelf FROM image) AND NOT EXISTS "
	              "(SELECT 1 FROM image WHERE release = shelf.release AND arch = shelf.arch)");
	if (had_types)
		delete_unused_types(cache);
}
