#include "base/memory.h"
#include "target/target_state.h"

struct snapshot *snapshot_open(struct cache *cache, struct cache *scratch)
{
	struct snapshot *snapshot = xcalloc(1, sizeof(*snapshot));

	snapshot->cache = cache;
	snapshot->scratch = scratch;
	cache_begin_read(cache);
	if (scratch)
		cache_begin_read(scratch);
	snapshot->builds = cached_builds(cache, &snapshot->arena);
	return snapshot;
}

struct error *snapshot_error(struct snapshot *snapshot)
{
	TRY(cache_error(snapshot->cache));
	return snapshot->scratch ? cache_error(snapshot->scratch) : NULL;
}

void snapshot_note(struct snapshot *snapshot, struct error *error)
{
	if (!error)
		return;

	union map_value *seen =
		string_map_slot(&snapshot->noted, arena_strdup(&snapshot->arena, error->message));
	if (seen->number)
		error_free(error);
	else
		vec_push_in(&snapshot->arena, &snapshot->notes, error);
	seen->number = 1;
}

struct error *snapshot_next_note(struct snapshot *snapshot)
{
	return snapshot->notes_taken < snapshot->notes.count
	               ? snapshot->notes.items[snapshot->notes_taken++]
	               : NULL;
}

struct error *snapshot_finish(struct snapshot *snapshot)
{
	TRY(cache_end(snapshot->cache));
	return snapshot->scratch ? cache_end(snapshot->scratch) : NULL;
}

void snapshot_close(struct snapshot *snapshot)
{
	if (!snapshot)
		return;
	for (size_t i = snapshot->notes_taken; i < snapshot->notes.count; i++)
		error_free(snapshot->notes.items[i]);
	vec_for_each(target, &snapshot->targets)
		target_free(*target);
	string_map_free(&snapshot->noted);
	arena_free(&snapshot->arena);
	free(snapshot);
}
