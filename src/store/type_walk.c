#include "store/type_walk.h"

#include <inttypes.h>

#include "store/columns.h"

static void visit_type(struct type_walk *walk, type_id id, u64_vec *pending)
{
	sqlite3_stmt *row =
		db_query(walk->cache, "SELECT packed FROM type WHERE id = ?", sql_int(id));

	if (!db_step(walk->cache, row))
		cache_corrupt(walk->cache, "type %016" PRIx64 " is missing", id);
	else if (!type_list_references((struct type_record){ id, column_bytes(row, 0) }, pending))
		cache_corrupt(walk->cache, "type %016" PRIx64, id);
	else if (walk->arena)
		vec_push_in(walk->arena, &walk->records,
		            { id, column_bytes_copy(walk->arena, row, 0) });
	sqlite3_reset(row);
}

void type_walk_chunk(struct type_walk *walk, const struct chunk *chunk)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	AUTO_VEC u64_vec pending = { 0 };
	struct bytes plain;

	if (!chunk_kind_uses_types(chunk->kind))
		return;

	bool is_valid = chunk_decompress(&walk->cache->compressor, &arena, chunk, &plain) &&
	                chunk_list_types(chunk->kind, chunk->key, plain, &pending);
	if (!is_valid && walk->skips_corrupt_chunks)
		return;
	if (!is_valid)
		cache_corrupt(walk->cache, "a packed chunk of variables or types");
	while (pending.count && !walk->cache->error) {
		type_id id = pending.items[--pending.count];
		if (id != VOID_TYPE && map_add(&walk->reached, id))
			visit_type(walk, id, &pending);
	}
}

void type_walk_free(struct type_walk *walk)
{
	map_free(&walk->reached);
}
