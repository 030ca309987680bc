/* Deleting images. The commit gives their pages back to the file system. */
#include "base/hash.h"
#include "store/chunks.h"
#include "store/columns.h"
#include "store/inventory.h"
#include "store/module_index.h"
#include "store/orphans.h"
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

/* Corrupt chunks are skipped, or two images that share a corrupt blob could never be removed. */
static void delete_unused_types(struct cache *cache)
{
	CLEANUP(type_walk_free)
	struct type_walk walk = { .cache = cache, .skips_corrupt_chunks = true };
	AUTO_VEC u64_vec unused = { 0 };
	CLEANUP(map_free) struct map walked = { 0 };
	sqlite3_stmt *rows = db_query(cache, "SELECT " CHUNK_COLUMNS " FROM chunk");

	while (db_step(cache, rows)) {
		CLEANUP(arena_free) struct arena arena = { 0 };
		struct chunk_row row = read_chunk_row(rows);

		/* The types of a table of tags depend on its key too. */
		if (!chunk_kind_uses_types(row.kind) ||
		    (row.kind != CHUNK_TAGS &&
		     !map_add(&walked, hash_bytes(&row.blobs, sizeof(row.blobs), 0))))
			continue;

		struct chunk chunk = load_chunk(cache, &row, &arena);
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
	release_orphans(cache, &blobs);
	delete_unused_blobs(cache, &blobs);
	delete_unused_releases(cache);
	if (had_types)
		delete_unused_types(cache);
}
