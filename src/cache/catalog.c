#include "base/memory.h"
#include "cache/db.h"
#include "cache/target_state.h"

struct catalog *catalog_open(struct cache *cache, struct cache *scratch)
{
	struct catalog *catalog = xcalloc(1, sizeof(*catalog));

	catalog->cache = cache;
	catalog->scratch = scratch;
	db_begin_read(cache);
	if (scratch)
		db_begin_read(scratch);
	catalog->builds = cached_builds(cache, &catalog->arena);
	return catalog;
}

struct error *catalog_error(struct catalog *catalog)
{
	TRY(db_error(catalog->cache));
	return catalog->scratch ? db_error(catalog->scratch) : NULL;
}

void catalog_note(struct catalog *catalog, struct error *error)
{
	if (!error)
		return;

	union map_value *seen =
		text_map_slot(&catalog->noted, arena_strdup(&catalog->arena, error->message));
	if (seen->number)
		error_free(error);
	else
		vec_push_in(&catalog->arena, &catalog->notes, error);
	seen->number = 1;
}

struct error *catalog_next_note(struct catalog *catalog)
{
	return catalog->notes_taken < catalog->notes.count
	               ? catalog->notes.items[catalog->notes_taken++]
	               : NULL;
}

struct error *catalog_finish(struct catalog *catalog)
{
	TRY(db_end(catalog->cache));
	return catalog->scratch ? db_end(catalog->scratch) : NULL;
}

void catalog_close(struct catalog *catalog)
{
	if (!catalog)
		return;
	for (size_t i = catalog->notes_taken; i < catalog->notes.count; i++)
		error_free(catalog->notes.items[i]);
	vec_for_each(target, &catalog->targets)
		target_free(*target);
	vec_for_each(state, &catalog->all_states)
		for (size_t i = 0; i < MEMO_COUNT; i++)
			map_free(&(*state)->memos[i]);
	text_map_free(&catalog->states);
	text_map_free(&catalog->noted);
	arena_free(&catalog->arena);
	free(catalog);
}
