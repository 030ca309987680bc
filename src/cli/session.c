#include "cli/session.h"

#include <sys/utsname.h>
#include <time.h>

#include "base/memory.h"
#include "base/str.h"
#include "ingest/add.h"
#include "ingest/ingest.h"
#include "ingest/running.h"
#include "store/transfer.h"
#include "target/snapshot.h"

enum {
	SLOW_MILLISECONDS = 500,
	OUTPUT_BATCH = 64 << 10, /* a pipe's capacity */
};

struct session_state {
	struct arena arena;
	struct cache *cache;
	struct cache *scratch;
	struct snapshot *snapshot;
	struct request request;
	string_vec only_functions;
	string_vec paths;          /* of the files in `scratch`, but for those of loaded modules */
	const char *quick_operand; /* the last that was indexed too fast for a note */
};

static int64_t milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static struct error *open_scratch(struct session_state *state)
{
	return state->scratch ? NULL : cache_open(NULL, CACHE_MEMORY, &state->scratch);
}

static void note_if_slow(struct session_state *state, int64_t start, const char *operand)
{
	if (milliseconds() - start >= SLOW_MILLISECONDS)
		note("%s was indexed for this query alone; 'dbgidx add %s' does it once", operand,
		     operand);
	else
		state->quick_operand = operand;
}

/* Starts from what the cache has of that build, because the file may have only some parts. */
static struct error *index_in_memory(struct session_state *state, const char *path,
                                     const char *build_id)
{
	struct transfer_counts counts = { 0 };
	int64_t start = milliseconds();

	TRY(open_scratch(state));
	TRY(cache_copy(state->scratch, state->cache, (string_vec){ &build_id, 1, 0 }, &counts));
	TRY(ingest_file(state->scratch, path, state->only_functions));
	vec_push_in(&state->arena, &state->paths, path);
	note_if_slow(state, start, path);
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

/* The modules that a query names and, unless -m narrows it, all that are loaded. */
static struct module_filter modules_needed(const struct selection *selection, struct arena *arena)
{
	struct module_filter filter = { .loaded = !selection->modules.count };

	vec_for_each(module, &selection->modules)
		if (!names_a_file(*module, IMAGE_MODULE))
			vec_push_in(arena, &filter.names, *module);
	vec_for_each(prefix, &selection->prefixes)
		if (*prefix)
			vec_push_in(arena, &filter.names, *prefix);
	return filter;
}

/* A module that cannot be indexed need not stop a query about the kernel. */
static struct error *index_running_files(struct session_state *state, struct running_files *files,
                                         const struct selection *selection, struct wanted *kernel)
{
	CLEANUP(add_result_free) struct add_result result = { 0 };
	size_t kernel_files = files->paths.count;

	vec_for_each(path, &files->paths)
		vec_push_in(&state->arena, &state->paths, *path);
	find_running_modules(files, modules_needed(selection, &state->arena));
	vec_for_each(message, &files->notes)
		note("%s", *message);
	TRY(open_scratch(state));
	TRY(ingest_add(state->scratch,
	               &(struct add_request){ .paths = files->paths,
	                                      .only_functions = state->only_functions },
	               &result));
	vec_for_each(failure, &result.failures) {
		for (size_t i = 0; i < kernel_files; i++)
			if (streq(failure->path, files->paths.items[i]))
				return TAKE(failure->error);
		note("%s", failure->error->message);
	}
	vec_for_each(image, &result.images) {
		const char *build_id = arena_strdup(&state->arena, image->identity.build_id);

		if (image->identity.kind == IMAGE_KERNEL)
			kernel->build_id = build_id;
		else
			vec_push_in(&state->arena, &kernel->modules, build_id);
	}
	return NULL;
}

/* The host's files are looked at only if its kernel is not cached. */
static struct error *load_running(struct session_state *state, const struct selection *selection,
                                  struct wanted *wanted)
{
	int64_t start = milliseconds();

	wanted->text = running_kernel(&state->arena);
	if (has_cached_kernel(state->cache, wanted->text))
		return NULL;

	struct running_files files = { .host = host_identify(&state->arena),
		                       .arena = &state->arena };
	struct error *error = find_running_kernel(&files);
	/* A release, unlike a build-id, may still select cached modules. */
	if (error && !files.host.build_id) {
		report(error);
		return NULL;
	}
	TRY(error);
	TRY(index_running_files(state, &files, selection, wanted));
	note_if_slow(state, start, "running");
	return NULL;
}

static struct error *resolve_operands(struct session_state *state,
                                      const struct selection *selection, enum image_kind kind,
                                      wanted_vec *all)
{
	vec_for_each(operand, kind == IMAGE_KERNEL ? &selection->kernels : &selection->modules) {
		struct wanted *wanted = vec_push_in(&state->arena, all, { .text = *operand });
		if (names_a_file(*operand, kind))
			TRY(load_file(state, wanted));
		else if (kind == IMAGE_KERNEL && streq(*operand, "running"))
			TRY(load_running(state, selection, wanted));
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

static struct error *select_targets(struct session *session)
{
	struct session_state *state = session->state;
	target_vec targets = { 0 };

	state->snapshot = snapshot_open(state->cache, state->scratch, state->only_functions);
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
	state->only_functions = selection->only_functions;
	*session = (struct session){ .several = asks_for_several(selection), .state = state };
	TRY(cache_open(common->cache, CACHE_READ, &state->cache));
	/* Index files before the read transaction starts, so that no writer waits for that. */
	TRY(resolve_operands(state, selection, IMAGE_KERNEL, &state->request.kernels));
	TRY(resolve_operands(state, selection, IMAGE_MODULE, &state->request.modules));

	struct error *error = select_targets(session);
	return error ? explain_running(error, selection) : NULL;
}

void session_offer_output(struct session *session, struct buffer *output)
{
	/* What is written cannot be asked again. */
	if (session->state->scratch && session->state->only_functions.count)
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
	struct session_state *state = session->state;
	int64_t start = milliseconds();

	snapshot_close(TAKE(state->snapshot));
	state->only_functions = (string_vec){ 0 };
	vec_for_each(path, &state->paths)
		TRY(ingest_file(state->scratch, *path, state->only_functions));
	if (state->quick_operand)
		note_if_slow(state, start, state->quick_operand);
	return select_targets(session);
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
