/* Deleting images. The commit gives their pages back to the file system. */
#include "store/chunks.h"
#include "store/columns.h"
#include "store/inventory.h"
#include "store/module_index.h"
#include "store/parts.h"
#include "store/type_walk.h"

static void delete_image(struct cache *cache, const struct cached_image *image)
{
	struct db_value id = sql_int(image->id);

	if (image->identity.kind == IMAGE_KERNEL)
		db_run(cache, "DELETE FROM binding WHERE kernel = ?", id);
	db_run(cache, "DELETE FROM binding WHERE module = ?", id);
	db_run(cache, "DELETE FROM path WHERE image = ?", id);
	db_run(cache, "DELETE FROM part WHERE image = ?", id);
	db_run(cache, "DELETE FROM section WHERE image = ?", id);
	db_run(cache, "DELETE FROM image WHERE id = ?", id);
}

static void delete_unused_types(struct cache *cache)
{
	CLEANUP(type_walk_free) struct type_walk walk = { .cache = cache };
	AUTO_VEC u64_vec unused = { 0 };
	CLEANUP(map_free) struct map walked = { 0 };
	sqlite3_stmt *rows = db_query(cache, "SELECT kind, key, blob FROM chunk");

	while (db_step(cache, rows)) {
		struct chunk chunk = { column_u32(rows, 0), column_u64(rows, 1), { 0 } };

		/* The types of a table of tags depend on its key too. */
		if (!chunk_kind_uses_types(chunk.kind) ||
		    (chunk.kind != CHUNK_TAGS && !map_add(&walked, column_u64(rows, 2))))
			continue;

		sqlite3_stmt *blob = db_query(cache, "SELECT packed FROM blob WHERE id = ?",
		                              sql_int(column_u64(rows, 2)));
		if (db_step(cache, blob))
			chunk.packed = column_bytes(blob, 0);
		type_walk_chunk(&walk, &chunk);
	}
	rows = db_query(cache, "SELECT id FROM type");
	while (db_step(cache, rows))
		if (!map_get(&walk.reached, column_u64(rows, 0)).number)
			vec_push(&unused, column_u64(rows, 0));
	vec_for_each(id, &unused)
		db_run(cache, "DELETE FROM type WHERE id = ?", sql_int(*id));
	map_clear(&cache->stored_types);
}

static bool may_use_types(const struct identity *identity)
{
	for (unsigned part = PART_COUNT; part < MAX_PARTS; part++)
		if (identity->ranks[part])
			return true;
	return identity->ranks[PART_DWARF] || identity->ranks[PART_TYPES];
}

void inventory_remove_chosen(struct inventory *inventory)
{
	struct cache *cache = inventory->cache;
	CLEANUP(map_free) struct map blobs = { 0 };
	AUTO_VEC cached_image_vec images = { 0 };
	AUTO_VEC part_sources_vec parts = { 0 };
	bool had_types = false;

	vec_for_each(item, &inventory->items) {
		if (item->chosen) {
			vec_push(&images, item->image);
			vec_push(&parts, { .image = item->image, .outdated = UINT64_MAX });
		}
	}
	module_index_remove(cache, images);
	delete_parts(cache, parts, &blobs);
	vec_for_each(image, &images) {
		delete_image(cache, *image);
		had_types |= may_use_types(&(*image)->identity);
	}
	delete_unused_blobs(cache, &blobs);
	delete_unused_releases(cache);
	if (had_types)
		delete_unused_types(cache);
}
