/* What the workers tell each other. */
#include "index/index.h"
#include "ingest/run.h"
#include "store/identities.h"

static struct record *add_build(struct run *run, struct identity identity)
{
	struct record *build = arena_new(run_arena(run), struct record);

	build->identity = identity;
	string_map_slot(&run->builds_by_id, identity.build_id)->pointer = build;
	vec_push_in(run_arena(run), &run->builds, build);
	return build;
}

/* Read once, so that no worker has to wait for the writer to ask what is cached. */
struct error *ledger_load(struct run *run)
{
	HOLD(&run->lock);
	identity_vec cached = { 0 };

	TRY(cache_identities(run->cache, run_arena(run), &cached));
	vec_for_each(identity, &cached) {
		struct record *build =
			string_map_get(&run->builds_by_id, identity->build_id).pointer;

		if (build)
			build->identity = *identity;
		else
			add_build(run, *identity);
	}
	return NULL;
}

struct record *ledger_record(struct run *run, const struct identity *identity)
{
	HOLD(&run->lock);
	struct record *build = string_map_get(&run->builds_by_id, identity->build_id).pointer;

	if (!build) {
		build = add_build(run, copy_identity(run_arena(run), identity));
		memset(build->identity.ranks, 0, sizeof(build->identity.ranks));
	}
	return build;
}

void record_failure(struct run *run, const char *shown, struct error *error)
{
	if (!error)
		return;

	HOLD(&run->lock);
	if (error->kind == ERROR_INPUT) {
		vec_push_in(run_arena(run), &run->result->failures,
		            (struct add_failure){ shown, error_wrap(error, "%s", shown) });
	} else if (run->fatal) {
		error_free(error);
	} else {
		run->fatal = error;
		run->has_stopped = true;
	}
}

void record_progress(struct run *run, const char *shown)
{
	if (!run->request->show_progress)
		return;

	HOLD(&run->lock);
	run->progress.current = shown;
	run->request->show_progress(run->progress);
	run->progress.done++;
}

void postpone(struct run *run, const struct origin *origin, const struct identity *identity,
              bool is_copy)
{
	HOLD(&run->lock);

	vec_push_in(
		run_arena(run), &run->postponed,
		(struct postponed){ *origin, copy_identity(run_arena(run), identity), is_copy });
}

bool ranks_cover(const uint8_t have[PART_COUNT], const uint8_t offered[PART_COUNT])
{
	for (size_t part = 0; part < PART_COUNT; part++)
		if (offered[part] > have[part])
			return false;
	return true;
}
