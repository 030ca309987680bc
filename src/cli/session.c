#include "cli/session.h"

#include <sys/utsname.h>
#include <time.h>

#include "base/memory.h"
#include "base/str.h"
#include "ingest/ingest.h"
#include "store/transfer.h"
#include "target/snapshot.h"

enum {
	SLOW_MILLISECONDS = 500,
};

struct session_state {
	struct arena arena;
	struct cache *cache;
	struct cache *scratch;
	struct snapshot *snapshot;
};

static int64_t milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Starts from what the cache has of that build, because the file may have only some parts. */
static struct error *index_in_memory(struct session_state *state, const char *path,
                                     const char *build_id)
{
	struct transfer_counts counts = { 0 };
	int64_t start = milliseconds();

	if (!state->scratch)
		TRY(cache_open(NULL, CACHE_MEMORY, &state->scratch));
	TRY(cache_copy(state->scratch, state->cache, (string_vec){ &build_id, 1, 0 }, &counts));
	TRY(ingest_file(state->scratch, path));
	if (milliseconds() - start >= SLOW_MILLISECONDS)
		note("%s was indexed for this query alone; 'dbgidx add %s' does it once", path,
		     path);
	return NULL;
}

/* Makes all that the file holds available to the query. */
static struct error *load_file(struct session_state *state, struct wanted *file)
{
	uint8_t cached[PART_COUNT];
	struct identity identity;

	TRY(ingest_build_id(file->text, &state->arena, &file->build_id));
	TRY(cache_ranks(state->cache, file->build_id, cached));
	if (cached[PART_SYMBOLS] && cached[PART_DWARF] && cached[PART_CODE])
		return NULL;
	if (!cached[PART_SYMBOLS])
		return index_in_memory(state, file->text, file->build_id);
	TRY(ingest_identify(file->text, &state->arena, &identity));
	for (enum part part = 0; part < PART_COUNT; part++)
		if (identity.ranks[part] > cached[part])
			return index_in_memory(state, file->text, file->build_id);
	return NULL;
}

static struct error *resolve_operands(struct session_state *state, string_vec operands,
                                      enum image_kind kind, wanted_vec *all)
{
	vec_for_each(operand, &operands) {
		struct wanted *wanted = vec_push_in(&state->arena, all, { .text = *operand });
		if (names_a_file(*operand, kind))
			TRY(load_file(state, wanted));
		else if (kind == IMAGE_KERNEL && streq(*operand, "running"))
			wanted->text = running_kernel(&state->arena);
	}
	return NULL;
}

static bool asks_for_several(const struct selection *selection)
{
	const string_vec *kernels = &selection->kernels;

	return selection->all_kernels || kernels->count > 1 ||
	       (kernels->count && is_glob(kernels->items[0]) &&
	        !names_a_file(kernels->items[0], IMAGE_KERNEL));
}

static struct error *explain_running(struct error *error, const struct selection *selection)
{
	struct utsname host = { 0 };

	uname(&host);
	vec_for_each(kernel, &selection->kernels)
		if (streq(*kernel, "running"))
			return error_hint(error, "'running' is this host's build of %s",
			                  host.release);
	return error;
}

static void print_notes(struct snapshot *snapshot)
{
	for (struct error *error; (error = snapshot_next_note(snapshot));)
		report(error);
}

struct error *session_open(struct session *session, const struct common_options *common,
                           const struct selection *selection)
{
	struct session_state *state = xcalloc(1, sizeof(*state));
	struct request request = { .prefixes = selection->prefixes,
		                   .all_kernels = selection->all_kernels };
	target_vec targets = { 0 };

	*session = (struct session){ .several = asks_for_several(selection), .state = state };
	TRY(cache_open(common->cache, CACHE_READ, &state->cache));
	/* Index files before the read transaction starts, so that no writer waits for that. */
	TRY(resolve_operands(state, selection->kernels, IMAGE_KERNEL, &request.kernels));
	TRY(resolve_operands(state, selection->modules, IMAGE_MODULE, &request.modules));
	state->snapshot = snapshot_open(state->cache, state->scratch);

	struct error *error = snapshot_select(state->snapshot, &request, &targets);
	if (error)
		return explain_running(error, selection);
	session->targets.items = targets.items;
	session->targets.count = targets.count;
	return NULL;
}

struct error *session_finish(struct session *session)
{
	TRY(snapshot_finish(session->state->snapshot));
	print_notes(session->state->snapshot);
	return NULL;
}

void session_close(struct session *session)
{
	struct session_state *state = session->state;

	if (state) {
		snapshot_close(state->snapshot);
		cache_close(state->scratch);
		cache_close(state->cache);
		arena_free(&state->arena);
		free(state);
	}
	*session = (struct session){ 0 };
}
