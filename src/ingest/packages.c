/* Workers take turns to read the next member of the packages, and each indexes what it read. */
#include "ingest/pool.h"
#include "ingest/state.h"
#include "input/package.h"

struct package_queue {
	struct ingest_state *state;
	const struct string_map *only;

	pthread_mutex_t lock;
	origin_vec packages;
	size_t next_package;
	struct package *open;
};

struct origin member_origin(struct ingest_state *state, const struct origin *package,
                            const char *name)
{
	HOLD(&state->lock);

	return (struct origin){
		.shown = arena_printf(state_arena(state), "%s%s", package->shown, name),
		.path = arena_printf(state_arena(state), "%s%s", package->path, name),
		.package = package
	};
}

static void record_corruption(struct ingest_state *state, const struct origin *origin,
                              const char *corrupt_package, struct error *error)
{
	record_failure(state, origin->shown, error);
	if (!corrupt_package)
		return;

	HOLD(&state->lock);
	vec_push_in(
		state_arena(state), &state->corrupt_packages,
		arena_printf(state_arena(state), "%s%s!", origin->package->path, corrupt_package));
}

static bool open_next_package(struct package_queue *queue)
{
	while (!queue->open && queue->next_package < queue->packages.count) {
		const struct origin *package = &queue->packages.items[queue->next_package++];

		record_failure(queue->state, package->shown,
		               package_open(package->path, runner_workers(queue->state->runner),
		                            &queue->open));
	}
	return queue->open;
}

/* False when all packages have ended. */
static bool next_member(struct package_queue *queue, struct package_member *member,
                        struct origin *origin)
{
	HOLD(&queue->lock);

	while (!queue->state->has_stopped && open_next_package(queue)) {
		struct error *error = package_next(queue->open, member);

		if (!error && !member->data) {
			package_close(TAKE(queue->open));
		} else {
			*origin = member_origin(queue->state,
			                        &queue->packages.items[queue->next_package - 1],
			                        member->name);
			if (!error &&
			    (!queue->only || string_map_get(queue->only, origin->path).number))
				return true;
			record_corruption(queue->state, origin, member->corrupt_package, error);
		}
		package_member_free(member);
	}
	return false;
}

static bool ingest_next_member(void *context)
{
	struct package_queue *queue = context;
	CLEANUP(package_member_free) struct package_member member = { 0 };
	struct origin origin;

	if (!next_member(queue, &member, &origin))
		return false;
	record_progress(queue->state, origin.shown);
	ingest_member(queue->state, &origin, TAKE(member.data), member.size);
	return true;
}

void ingest_packages(struct ingest_state *state, origin_vec packages, const struct string_map *only)
{
	struct package_queue queue = { .state = state,
		                       .only = only,
		                       .lock = PTHREAD_MUTEX_INITIALIZER,
		                       .packages = packages };

	state->has_few_files = false;
	state->progress.total = 0;
	pool_repeat(state->runner, ingest_next_member, &queue);
	if (queue.open)
		package_close(queue.open);
}
