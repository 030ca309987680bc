#include "base/memory.h"
#include "target/target_state.h"

struct snapshot *snapshot_open(struct cache *cache, struct cache *scratch,
                               string_vec only_functions)
{
	struct snapshot *snapshot = xcalloc(1, sizeof(*snapshot));

	snapshot->cache = cache;
	snapshot->scratch = scratch;
	snapshot->only_functions = only_functions;
	cache_begin_read(cache);
	if (scratch)
		cache_begin_read(scratch);
	snapshot->builds = cached_builds(cache, &snapshot->arena);
	return snapshot;
}

bool snapshot_needs_all_units(const struct snapshot *snapshot)
{
	return snapshot->needs_all_units;
}

bool snapshot_has_failed(const struct snapshot *snapshot)
{
	return snapshot->needs_all_units || cache_has_failed(snapshot->cache) ||
	       (snapshot->scratch && cache_has_failed(snapshot->scratch));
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
	struct error *error = cache_end(snapshot->cache);

	if (!error && snapshot->scratch)
		error = cache_end(snapshot->scratch);
	/* Asking again would only hide the corruption. */
	if (error)
		snapshot->needs_all_units = false;
	return snapshot->needs_all_units ? error_new("the answer needs DWARF that was not indexed")
	                                 : error;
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
