/* Removes what a corrupt package added: its checksum fails only after its members are stored. */
#include "base/str.h"
#include "ingest/interrupt.h"
#include "ingest/state.h"
#include "store/identities.h"

static bool is_in_corrupt_package(const struct ingest_state *state, const char *path)
{
	vec_for_each(package, &state->corrupt_packages)
		if (starts_with(path, *package))
			return true;
	return false;
}

static bool came_from_corrupt_package(const struct ingest_state *state,
                                      const struct build_state *build)
{
	vec_for_each(path, &build->indexed_paths)
		if (is_in_corrupt_package(state, *path))
			return true;
	return false;
}

static struct origin origin_of(struct ingest_state *state, const char *path)
{
	vec_for_each(package, &state->packages)
		if (starts_with(path, package->path) && path[strlen(package->path)] == '!')
			return member_origin(state, package, path + strlen(package->path));
	return (struct origin){ .shown = path, .path = path };
}

/* These files were skipped as copies of the corrupt package's, or only added parts to those. */
static void postpone_other_files(struct ingest_state *state, const struct build_state *build)
{
	vec_for_each(path, &build->paths) {
		if (is_in_corrupt_package(state, *path))
			continue;

		struct origin origin = origin_of(state, *path);
		postpone(state, &origin, &build->identity, false);
	}
}

struct error *roll_back_corrupt_packages(struct ingest_state *state)
{
	AUTO_VEC string_vec build_ids = { 0 };

	vec_for_each(item, &state->builds) {
		struct build_state *build = *item;

		if (build->outcome == OUTCOME_KNOWN || !came_from_corrupt_package(state, build))
			continue;
		if (build->outcome == OUTCOME_UPGRADED) {
			vec_push_in(state_arena(state), &state->notes,
			            (struct file_note){
					    build->identity.name,
					    "upgraded from a corrupt package: to be sure of "
					    "it, add a sound copy with --reindex" });
			continue;
		}
		vec_push(&build_ids, build->identity.build_id);
		postpone_other_files(state, build);
		*build = (struct build_state){ .identity = build->identity };
		memset(build->identity.ranks, 0, sizeof(build->identity.ranks));
	}
	if (!build_ids.count)
		return NULL;
	interrupts_hold();
	struct error *error = cache_withdraw(state->cache, build_ids);
	interrupts_release();
	return error;
}
