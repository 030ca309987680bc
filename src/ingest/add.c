/* The steps of `add`, in order. */
#include <malloc.h>

#include "base/file_name.h"
#include "base/memory.h"
#include "base/str.h"
#include "ingest/ingest.h"
#include "ingest/interrupt.h"
#include "ingest/pool.h"
#include "ingest/writer.h"
#include "input/walk.h"
#include "store/transfer.h"

enum {
	/* Postponed files need two. More are needed only if a concurrent `rm` removes images. */
	MAX_RETRIES = 5
};

/* Each file needs about as much memory as the last. Reusing it saves a page fault per 4 KiB. */
static void keep_freed_memory(void)
{
	mallopt(M_MMAP_THRESHOLD, 16 << 20);
	mallopt(M_TRIM_THRESHOLD, 64 << 20);
	mallopt(M_TOP_PAD, 1 << 20);
}

static void record_walk_failure(void *state, const char *shown, struct error *error)
{
	record_failure(state, shown, error);
}

/* Largest first, so that one core is not left working on a large file at the end. */
static int compare_found(const void *a, const void *b)
{
	const struct found_file *x = a, *y = b;
	int order = COMPARE(y->size, x->size);

	if (!order)
		order = COMPARE(y->is_named, x->is_named);
	if (!order)
		order = COMPARE(strlen(x->shown), strlen(y->shown));
	return order ?: strcmp(x->shown, y->shown);
}

static int compare_origins(const void *a, const void *b)
{
	return strcmp(((const struct origin *)a)->path, ((const struct origin *)b)->path);
}

static void list_files(struct ingest_state *state, origin_vec *files)
{
	found_file_vec found = { 0 };

	vec_for_each(path, &state->request->paths)
		if (walk_path(*path, state_arena(state), &found, record_walk_failure, state))
			vec_push_in(state_arena(state), &state->folders, *path);
	vec_sort(&found, compare_found);
	vec_for_each(file, &found) {
		if (string_map_slot(&state->seen_paths, file->path)->number++ == 0)
			vec_push_in(state_arena(state), files,
			            (struct origin){ file->shown, file->path, NULL, file->is_named,
			                             file->size });
		else
			vec_push_in(state_arena(state), &state->used_paths, file->shown);
	}
}

static void add_to_progress_total(struct ingest_state *state, origin_vec files)
{
	HOLD(&state->lock);

	for (size_t i = 0; i < files.count; i++)
		state->progress.total += files.items[i].size;
}

struct file_loop {
	struct ingest_state *state;
	const struct origin *files;
};

static void ingest_nth_file(void *context, size_t index, unsigned worker)
{
	const struct file_loop *loop = context;

	(void)worker;
	if (loop->state->has_stopped)
		return;
	record_progress(loop->state, loop->files[index].shown, 0);
	ingest_from_disk(loop->state, &loop->files[index]);
}

static void ingest_files(struct ingest_state *state, origin_vec files)
{
	state->has_few_files = files.count < runner_workers(state->runner);
	runner_for_each(state->runner, files.count, ingest_nth_file,
	                &(struct file_loop){ state, files.items });
}

/* A postponed package member is read again rather than kept, which bounds memory. */
static void retry_postponed(struct ingest_state *state)
{
	CLEANUP(string_map_free) struct string_map members = { 0 };
	__typeof__(state->postponed) waiting = state->postponed;
	origin_vec files = { 0 }, packages = { 0 };

	state->postponed = (__typeof__(state->postponed)){ 0 };
	state->retries++;
	vec_for_each(file, &waiting) {
		const struct origin *package = file->origin.package;

		if (file->is_copy &&
		    !has_any_better_part(&file->identity,
		                         &find_build(state, &file->identity)->identity)) {
			store_path(state, &file->origin, &file->identity);
		} else if (!package) {
			vec_push_in(state_arena(state), &files, file->origin);
		} else {
			string_map_slot(&members, file->origin.path)->number = 1;
			if (string_map_slot(&members, package->path)->number++ == 0)
				vec_push_in(state_arena(state), &packages, *package);
		}
	}
	vec_sort(&files, compare_origins);
	add_to_progress_total(state, files);
	add_to_progress_total(state, packages);
	ingest_files(state, files);
	ingest_packages(state, packages, &members);
}

static struct error *finish_postponed(struct ingest_state *state)
{
	writer_flush(state->writer);
	state->retries = 0;
	for (int i = 0; i < MAX_RETRIES && state->postponed.count; i++) {
		retry_postponed(state);
		writer_flush(state->writer);
	}
	vec_for_each(file, &state->postponed)
		record_failure(state, file->origin.shown,
		               error_new("it keeps being removed from the cache"));
	state->postponed.count = 0;
	return TAKE(state->fatal);
}

static void merge_caches(struct ingest_state *state)
{
	struct transfer_counts counts = { 0 };

	vec_sort(&state->caches, compare_origins);
	vec_for_each(cache, &state->caches) {
		interrupts_hold();
		struct error *error = cache_merge(state->cache, cache->shown, &counts);
		interrupts_release();
		record_progress(state, cache->shown, cache->size);
		if (error && error->kind == ERROR_INPUT)
			vec_push_in(state_arena(state), &state->result->failures,
			            (struct add_failure){ cache->shown, error });
		else
			record_failure(state, cache->shown, error);
	}
	state->result->counts[OUTCOME_ADDED] += counts.added;
	state->result->counts[OUTCOME_UPGRADED] += counts.upgraded;
	state->result->counts[OUTCOME_KNOWN] += counts.known;
}

static struct error *choose_kernel(struct ingest_state *state, const struct build_state **kernel)
{
	AUTO_FREE char *build_id = NULL;
	const char *name = state->request->kernel;

	if (state->request->kernel_is_path)
		TRY(ingest_build_id(name, state_arena(state), &name));

	struct error *error = cache_find_kernel(state->cache, name, &build_id);
	TRY(state->request->kernel_is_path ? error_wrap(error, "%s", state->request->kernel)
	                                   : error);
	*kernel = string_map_get(&state->builds_by_id, build_id).pointer;
	return *kernel ? NULL : error_new("kernel %s was removed meanwhile", build_id);
}

/*
 * A module that is stored without its kernel could be taken for a module of another build. So the
 * files that could be the kernel of -k are added first, and we stop if none of them is. The modules
 * stay in `files`.
 */
static struct error *ingest_kernel_first(struct ingest_state *state, origin_vec *files)
{
	origin_vec modules = { 0 }, others = { 0 };
	const struct build_state *kernel;

	vec_for_each(file, files) {
		origin_vec *list = is_module_file_name(file->shown) ? &modules : &others;

		vec_push_in(state_arena(state), list, *file);
	}
	*files = modules;
	ingest_files(state, others);
	writer_flush(state->writer);
	TRY(TAKE(state->fatal));
	if (state->packages.count || state->caches.count || state->postponed.count)
		return NULL;
	TRY(load_cached_builds(state));
	return choose_kernel(state, &kernel);
}

static bool has_changed_cache(const struct ingest_state *state)
{
	vec_for_each(build, &state->builds)
		if ((*build)->outcome > OUTCOME_KNOWN)
			return true;
	return state->caches.count > 0;
}

static struct error *bind_modules_to_kernels(struct ingest_state *state)
{
	const struct build_state *kernel = NULL;

	/* Several files may give a build's name and release, so read what the cache chose. */
	if (state->request->kernel || has_changed_cache(state))
		TRY(load_cached_builds(state));
	if (state->request->kernel)
		TRY(choose_kernel(state, &kernel));
	return bind_modules(state, kernel);
}

static struct error *run_steps(struct ingest_state *state)
{
	origin_vec files = { 0 };

	TRY(load_cached_builds(state));
	TRY(fetch_files(state, &files));
	list_files(state, &files);
	add_to_progress_total(state, files);
	if (state->request->kernel)
		TRY(ingest_kernel_first(state, &files));
	ingest_files(state, files);
	vec_sort(&state->packages, compare_origins);
	ingest_packages(state, state->packages, NULL);
	TRY(finish_postponed(state));
	TRY(roll_back_corrupt_packages(state));
	TRY(finish_postponed(state));
	merge_caches(state);
	TRY(TAKE(state->fatal));
	report_empty_paths(state);
	TRY(bind_modules_to_kernels(state));
	return TAKE(state->fatal);
}

static void state_close(struct ingest_state *state)
{
	pool_free(state->runner);
	writer_free(state->writer);
	vec_for_each(dwz_file, &state->dwz_files)
		input_close(&(*dwz_file)->input);
	string_map_free(&state->dwz_files_by_id);
	string_map_free(&state->builds_by_id);
	string_map_free(&state->seen_paths);
	error_free(state->fatal);
}

struct error *ingest_add(struct cache *cache, const struct add_request *request,
                         struct add_result *result)
{
	CLEANUP(state_close)
	struct ingest_state state = { .cache = cache,
		                      .request = request,
		                      .result = result,
		                      .lock = PTHREAD_MUTEX_INITIALIZER };

	keep_freed_memory();
	state.runner = pool_new(request->jobs);
	state.writer = writer_new(&state);

	struct error *error = run_steps(&state);
	summarize(&state);
	return error;
}

void add_result_free(struct add_result *result)
{
	vec_for_each(failure, &result->failures)
		error_free(failure->error);
	arena_free(&result->arena);
}
