/* Access to the state that the workers share. */
#include "ingest/state.h"
#include "index/index.h"
#include "store/identities.h"

static struct build_state *add_build(struct ingest_state *state, struct identity identity)
{
	struct build_state *build = arena_new(state_arena(state), struct build_state);

	build->identity = identity;
	string_map_slot(&state->builds_by_id, identity.build_id)->pointer = build;
	vec_push_in(state_arena(state), &state->builds, build);
	return build;
}

/* The cache is read once, so that no worker waits for the writer to learn what is cached. */
struct error *load_cached_builds(struct ingest_state *state)
{
	HOLD(&state->lock);
	identity_vec cached = { 0 };

	TRY(cache_identities(state->cache, state_arena(state), &cached));
	vec_for_each(identity, &cached) {
		struct build_state *build =
			string_map_get(&state->builds_by_id, identity->build_id).pointer;

		/* With --reindex, every part counts as the work of an older indexer. */
		if (state->request->reindex)
			memset(identity->versions, 0, sizeof(identity->versions));
		if (build)
			build->identity = *identity;
		else
			add_build(state, *identity);
	}
	return NULL;
}

struct build_state *find_build(struct ingest_state *state, const struct identity *identity)
{
	HOLD(&state->lock);
	struct build_state *build =
		string_map_get(&state->builds_by_id, identity->build_id).pointer;

	if (!build) {
		build = add_build(state, copy_identity(state_arena(state), identity));
		memset(build->identity.ranks, 0, sizeof(build->identity.ranks));
	}
	return build;
}

void record_failure(struct ingest_state *state, const char *shown, struct error *error)
{
	if (!error)
		return;

	HOLD(&state->lock);
	if (error->kind == ERROR_INPUT) {
		vec_push_in(state_arena(state), &state->result->failures,
		            (struct add_failure){ shown, error_wrap(error, "%s", shown) });
	} else if (state->fatal) {
		error_free(error);
	} else {
		state->fatal = error;
		state->has_stopped = true;
	}
}

void record_progress(struct ingest_state *state, const char *shown, uint64_t bytes)
{
	if (!state->request->show_progress)
		return;

	HOLD(&state->lock);
	state->progress.current = shown;
	state->progress.done += bytes;
	state->request->show_progress(state->progress);
}

void postpone(struct ingest_state *state, const struct origin *origin,
              const struct identity *identity, bool is_copy)
{
	HOLD(&state->lock);

	vec_push_in(state_arena(state), &state->postponed,
	            (struct postponed){ *origin, copy_identity(state_arena(state), identity),
	                                is_copy });
}

bool ranks_cover(const uint8_t have[PART_COUNT], const uint8_t offered[PART_COUNT])
{
	for (size_t part = 0; part < PART_COUNT; part++)
		if (offered[part] > have[part])
			return false;
	return true;
}
