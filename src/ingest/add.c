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
	/* Two for what had to wait; more only if a concurrent `rm` takes entries away. */
	MAX_RETRIES = 5
};

/* File after file needs much the same memory. Keeping it saves a page fault for every 4 KiB. */
static void keep_freed_memory(void)
{
	mallopt(M_MMAP_THRESHOLD, 16 << 20);
	mallopt(M_TRIM_THRESHOLD, 64 << 20);
	mallopt(M_TOP_PAD, 1 << 20);
}

static void fail_walk(void *run, const char *shown, struct error *error)
{
	record_failure(run, shown, error);
}

/* The largest first, so that no core is left with one at the end. */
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

static void list_files(struct run *run, origin_vec *files)
{
	found_file_vec found = { 0 };

	vec_for_each(path, &run->request->paths)
		if (walk_path(*path, run_arena(run), &found, fail_walk, run))
			vec_push_in(run_arena(run), &run->folders, *path);
	vec_sort(&found, compare_found);
	vec_for_each(file, &found) {
		if (string_map_slot(&run->met, file->path)->number++ == 0)
			vec_push_in(
				run_arena(run), files,
				(struct origin){ file->shown, file->path, NULL, file->is_named });
		else
			vec_push_in(run_arena(run), &run->fruitful, file->shown);
	}
}

struct file_loop {
	struct run *run;
	const struct origin *files;
};

static void take_file(void *context, size_t index, unsigned worker)
{
	const struct file_loop *loop = context;

	(void)worker;
	if (loop->run->has_stopped)
		return;
	record_progress(loop->run, loop->files[index].shown);
	ingest_from_disk(loop->run, &loop->files[index]);
}

static void ingest_files(struct run *run, origin_vec files)
{
	run->has_few_files = files.count < runner_workers(run->runner);
	run->progress.total = run->progress.done + files.count;
	runner_for_each(run->runner, files.count, take_file,
	                &(struct file_loop){ run, files.items });
}

/* Keeps memory flat: what was in a package is read from it again, rather than held. */
static void retry_postponed(struct run *run)
{
	CLEANUP(string_map_free) struct string_map members = { 0 };
	__typeof__(run->postponed) waiting = run->postponed;
	origin_vec files = { 0 }, packages = { 0 };

	run->postponed = (__typeof__(run->postponed)){ 0 };
	run->retries++;
	vec_for_each(file, &waiting) {
		const struct origin *package = file->origin.package;

		if (file->is_copy &&
		    ranks_cover(ledger_record(run, &file->identity)->identity.ranks,
		                file->identity.ranks)) {
			store_path(run, &file->origin, &file->identity);
		} else if (!package) {
			vec_push_in(run_arena(run), &files, file->origin);
		} else {
			string_map_slot(&members, file->origin.path)->number = 1;
			if (string_map_slot(&members, package->path)->number++ == 0)
				vec_push_in(run_arena(run), &packages, *package);
		}
	}
	vec_sort(&files, compare_origins);
	ingest_files(run, files);
	ingest_packages(run, packages, &members);
}

static struct error *finish_postponed(struct run *run)
{
	writer_flush(run->writer);
	run->retries = 0;
	for (int i = 0; i < MAX_RETRIES && run->postponed.count; i++) {
		retry_postponed(run);
		writer_flush(run->writer);
	}
	vec_for_each(file, &run->postponed)
		record_failure(run, file->origin.shown, error_new("its entry keeps being removed"));
	run->postponed.count = 0;
	return TAKE(run->fatal);
}

static void merge_caches(struct run *run)
{
	struct transfer_counts counts = { 0 };

	vec_sort(&run->caches, compare_origins);
	vec_for_each(cache, &run->caches) {
		interrupts_hold();
		struct error *error = cache_merge(run->cache, cache->shown, &counts);
		interrupts_release();
		if (error && error->kind == ERROR_INPUT)
			vec_push_in(run_arena(run), &run->result->failures,
			            (struct add_failure){ cache->shown, error });
		else
			record_failure(run, cache->shown, error);
	}
	run->result->counts[OUTCOME_ADDED] += counts.added;
	run->result->counts[OUTCOME_UPGRADED] += counts.upgraded;
	run->result->counts[OUTCOME_KNOWN] += counts.known;
}

static struct error *choose_kernel(struct run *run, const struct record **kernel)
{
	AUTO_FREE char *build_id = NULL;
	const char *name = run->request->kernel;

	if (run->request->kernel_is_path)
		TRY(ingest_build_id(name, run_arena(run), &name));

	struct error *error = cache_find_kernel(run->cache, name, &build_id);
	TRY(run->request->kernel_is_path ? error_wrap(error, "%s", run->request->kernel) : error);
	*kernel = string_map_get(&run->builds_by_id, build_id).pointer;
	return *kernel ? NULL : error_new("kernel %s was removed meanwhile", build_id);
}

/*
 * A module that is stored without its kernel may pass for another build's. So the files that could
 * be the kernel of -k go first, and the run ends if none is. The modules stay in `files`.
 */
static struct error *ingest_kernel_first(struct run *run, origin_vec *files)
{
	origin_vec modules = { 0 }, others = { 0 };
	const struct record *kernel;

	vec_for_each(file, files) {
		origin_vec *list = is_module_file_name(file->shown) ? &modules : &others;

		vec_push_in(run_arena(run), list, *file);
	}
	*files = modules;
	ingest_files(run, others);
	writer_flush(run->writer);
	TRY(TAKE(run->fatal));
	if (run->packages.count || run->caches.count || run->postponed.count)
		return NULL;
	TRY(ledger_load(run));
	return choose_kernel(run, &kernel);
}

static struct error *settle_membership(struct run *run)
{
	const struct record *kernel = NULL;

	/* The cache has the last word on names and releases, which several files may give. */
	TRY(ledger_load(run));
	if (run->request->kernel)
		TRY(choose_kernel(run, &kernel));
	return bind_modules(run, kernel);
}

static struct error *run_steps(struct run *run)
{
	origin_vec files = { 0 };

	TRY(ledger_load(run));
	TRY(fetch_files(run, &files));
	list_files(run, &files);
	if (run->request->kernel)
		TRY(ingest_kernel_first(run, &files));
	ingest_files(run, files);
	vec_sort(&run->packages, compare_origins);
	ingest_packages(run, run->packages, NULL);
	TRY(finish_postponed(run));
	TRY(withdraw_suspects(run));
	TRY(finish_postponed(run));
	merge_caches(run);
	TRY(TAKE(run->fatal));
	report_barren_paths(run);
	TRY(settle_membership(run));
	return TAKE(run->fatal);
}

static void run_close(struct run *run)
{
	pool_free(run->runner);
	writer_free(run->writer);
	vec_for_each(alternate, &run->alternates)
		input_close(&(*alternate)->input);
	string_map_free(&run->alternates_by_id);
	string_map_free(&run->builds_by_id);
	string_map_free(&run->met);
	error_free(run->fatal);
}

struct error *ingest_add(struct cache *cache, const struct add_request *request,
                         struct add_result *result)
{
	CLEANUP(run_close)
	struct run run = { .cache = cache,
		           .request = request,
		           .result = result,
		           .lock = PTHREAD_MUTEX_INITIALIZER };

	keep_freed_memory();
	run.runner = pool_new(request->jobs);
	run.writer = writer_new(&run);

	struct error *error = run_steps(&run);
	summarize(&run);
	return error;
}

void add_result_free(struct add_result *result)
{
	vec_for_each(failure, &result->failures)
		error_free(failure->error);
	arena_free(&result->arena);
}
