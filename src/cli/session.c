#include "cli/session.h"

#include <sys/utsname.h>

#include "base/memory.h"
#include "base/str.h"
#include "cli/uncached.h"

enum {
	OUTPUT_BATCH = 64 << 10 /* a pipe's capacity */
};

struct session_state {
	struct cache *cache;
	struct uncached uncached;
	struct request request;
	struct snapshot *snapshot;
};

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

static struct error *select_targets(struct session *session)
{
	struct session_state *state = session->state;
	target_vec targets = { 0 };

	state->snapshot = snapshot_open(state->cache, state->uncached.scratch,
	                                state->uncached.only_functions);
	TRY(snapshot_select(state->snapshot, &state->request, &targets));
	session->targets.items = targets.items;
	session->targets.count = targets.count;
	return NULL;
}

struct error *session_open(struct session *session, const struct common_options *common,
                           const struct selection *selection)
{
	struct session_state *state = xcalloc(1, sizeof(*state));

	state->request = (struct request){ .prefixes = selection->prefixes,
		                           .all_kernels = selection->all_kernels };
	*session = (struct session){ .several = asks_for_several(selection), .state = state };
	TRY(cache_open(common->cache, CACHE_READ, &state->cache));
	state->uncached =
		(struct uncached){ state->cache, .only_functions = selection->only_functions };
	/* Index files before the read transaction starts, so that no writer waits for that. */
	TRY(resolve_operands(&state->uncached, selection, IMAGE_KERNEL, &state->request.kernels));
	TRY(resolve_operands(&state->uncached, selection, IMAGE_MODULE, &state->request.modules));

	struct error *error = select_targets(session);
	return error ? explain_running(error, selection) : NULL;
}

void session_offer_output(struct session *session, struct buffer *output)
{
	const struct uncached *uncached = &session->state->uncached;

	/* The query may have to start again with all units, and output cannot be taken back. */
	if (uncached->kernel_paths.count && uncached->only_functions.count)
		return;
	/* After a write, what is left is moved. Waiting until it has grown keeps that linear. */
	if (output->size < session->unwritten + MAX(session->unwritten / 8, (size_t)OUTPUT_BATCH))
		return;
	if (!snapshot_has_failed(session->state->snapshot))
		write_ready_lines(output);
	session->unwritten = output->size;
}

struct error *session_finish(struct session *session)
{
	TRY(snapshot_finish(session->state->snapshot));
	print_notes(session->state->snapshot);
	return NULL;
}

bool session_needs_all_units(const struct session *session)
{
	return session->state->snapshot && snapshot_needs_all_units(session->state->snapshot);
}

struct error *session_index_all_units(struct session *session)
{
	snapshot_close(TAKE(session->state->snapshot));
	TRY(index_all_units(&session->state->uncached));
	return select_targets(session);
}

void session_close(struct session *session)
{
	struct session_state *state = session->state;

	if (state) {
		snapshot_close(state->snapshot);
		uncached_free(&state->uncached);
		cache_close(state->cache);
		free(state);
	}
	*session = (struct session){ 0 };
}
