/* Workers take turns to read the next member of the packages, and each indexes what it read. */
#include "base/macros.h"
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
	uint64_t bytes_done; /* of the package that was opened last */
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

/* A package that is not open has ended, or failed. */
static void record_package_progress(struct package_queue *queue, const char *shown)
{
	uint64_t size = queue->packages.items[queue->next_package - 1].size;
	uint64_t done = queue->open ? MIN(package_bytes_read(queue->open), size) : size;

	record_progress(queue->state, shown, done - queue->bytes_done);
	queue->bytes_done = done;
}

static bool open_next_package(struct package_queue *queue)
{
	while (!queue->open && queue->next_package < queue->packages.count) {
		const struct origin *package = &queue->packages.items[queue->next_package++];

		record_failure(queue->state, package->shown,
		               package_open(package->path, runner_workers(queue->state->runner),
		                            &queue->open));
		queue->bytes_done = 0;
		record_package_progress(queue, package->shown);
	}
	return queue->open;
}

/* False when all packages have ended. */
static bool next_member(struct package_queue *queue, struct package_member *member,
                        struct origin *origin)
{
	HOLD(&queue->lock);

	while (!queue->state->has_stopped && open_next_package(queue)) {
		const struct origin *package = &queue->packages.items[queue->next_package - 1];
		struct error *error = package_next(queue->open, member);

		if (!error && !member->data) {
			package_close(TAKE(queue->open));
			record_package_progress(queue, package->shown);
		} else {
			*origin = member_origin(queue->state, package, member->name);
			record_package_progress(queue, origin->shown);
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
	pool_repeat(state->runner, ingest_next_member, &queue);
	if (queue.open)
		package_close(queue.open);
}
