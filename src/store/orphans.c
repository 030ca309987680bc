#include "store/orphans.h"

#include "store/db.h"
#include "store/deltas.h"
#include "store/digest.h"

/* In place of the one image that needs a base. */
#define STAYS UINT64_MAX

struct delta_row {
	uint32_t image;
	struct chunk_row row;
};
typedef VEC(struct delta_row) delta_row_vec;

/* Gives all deltas, which the caller frees, and maps each blob to its one user or to STAYS. */
static delta_row_vec find_users(struct cache *cache, struct map *users)
{
	enum {
		IMAGE_AFTER_CHUNK_COLUMNS = 3 + MAX_BASES
	};
	delta_row_vec deltas = { 0 };
	sqlite3_stmt *rows =
		db_query(cache, "SELECT " CHUNK_COLUMNS ", image FROM chunk WHERE image");

	while (db_step(cache, rows)) {
		struct chunk_row row = read_chunk_row(rows);
		uint32_t image = column_u32(rows, IMAGE_AFTER_CHUNK_COLUMNS);

		map_slot(users, row.blobs.own)->number = STAYS;
		for (size_t i = 0; i < MAX_BASES && row.blobs.bases[i]; i++) {
			union map_value *user = map_slot(users, row.blobs.bases[i]);
			user->number = user->number && user->number != image ? STAYS : image;
		}
		if (row.blobs.bases[0])
			vec_push(&deltas, { image, row });
	}
	return deltas;
}

static bool is_last_user(const struct delta_row *delta, const struct map *users)
{
	for (size_t i = 0; i < MAX_BASES; i++)
		if (map_get(users, delta->row.blobs.bases[i]).number == delta->image)
			return true;
	return false;
}

/* A digest is a sum, so one that did not match still does not. */
static void add_to_digest(struct cache *cache, uint32_t image, enum part part, uint64_t change)
{
	uint64_t digest =
		(uint64_t)db_integer(cache, "SELECT digest FROM part WHERE image = ? AND part = ?",
	                             sql_int(image), sql_int(part));

	db_run(cache, "UPDATE part SET digest = ? WHERE image = ? AND part = ?",
	       sql_int(digest + change), sql_int(image), sql_int(part));
}

/* Deletes the delta's row, and gives the chunk to insert in its place. */
static bool take_out(struct cache *cache, const struct delta_row *delta,
                     struct chunk_writer *writer, struct chunk *chunk)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };

	*chunk = load_chunk(cache, &delta->row, &scratch);

	uint64_t before = chunk_digest(chunk);
	if (!expand_delta(writer, chunk))
		return false;
	add_to_digest(cache, delta->image, chunk_part(chunk->kind), chunk_digest(chunk) - before);
	db_run(cache, "DELETE FROM chunk WHERE image = ? AND kind = ? AND key = ?",
	       sql_int(delta->image), sql_int(chunk->kind), sql_int(chunk->key));
	return true;
}

void release_orphans(struct cache *cache, struct map *released)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	CLEANUP(chunk_writer_free) struct chunk_writer writer = { .arena = &arena };
	CLEANUP(map_free) struct map users = { 0 };
	AUTO_VEC delta_row_vec deltas = find_users(cache, &users);
	AUTO_VEC new_chunk_vec whole = { 0 };

	vec_for_each(delta, &deltas) {
		struct chunk chunk;

		if (!is_last_user(delta, &users) || !take_out(cache, delta, &writer, &chunk))
			continue;
		vec_push(&whole, { delta->image, .chunk = chunk });
		map_add(released, delta->row.blobs.own);
		for (size_t i = 0; i < MAX_BASES; i++)
			map_add(released, delta->row.blobs.bases[i]);
	}
	insert_chunks(cache, whole);
}
