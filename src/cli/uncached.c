#include "cli/uncached.h"

#include <time.h>

#include "base/str.h"
#include "ingest/add.h"
#include "ingest/ingest.h"
#include "ingest/running.h"
#include "store/transfer.h"

enum {
	SLOW_MILLISECONDS = 500
};

static int64_t milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static struct error *open_scratch(struct uncached *uncached)
{
	return uncached->scratch ? NULL : cache_open(NULL, CACHE_MEMORY, &uncached->scratch);
}

/* False if it was quick. */
static bool note_if_slow(int64_t start, const char *operand)
{
	if (milliseconds() - start < SLOW_MILLISECONDS)
		return false;
	note("%s was indexed for this query alone; 'dbgidx add %s' does it once", operand, operand);
	return true;
}

/* Starts from what the cache has of that build, because the file may have only some parts. */
static struct error *index_in_memory(struct uncached *uncached, struct wanted *file,
                                     enum image_kind kind)
{
	struct transfer_counts counts = { 0 };
	int64_t start = milliseconds();

	TRY(open_scratch(uncached));
	TRY(cache_copy(uncached->scratch, uncached->cache, (string_vec){ &file->build_id, 1, 0 },
	               &counts));
	TRY(ingest_file(uncached->scratch, file->text, uncached->only_functions));
	if (!note_if_slow(start, file->text) && kind == IMAGE_KERNEL)
		uncached->quick_kernel = file->text;
	if (kind == IMAGE_KERNEL)
		vec_push_in(&uncached->arena, &uncached->kernel_paths, file->text);
	return NULL;
}

/* Makes all that the file holds available to the query. */
static struct error *load_file(struct uncached *uncached, struct wanted *file, enum image_kind kind)
{
	uint8_t cached[PART_COUNT];
	struct identity identity;

	TRY(ingest_build_id(file->text, &uncached->arena, &file->build_id));
	TRY(cache_ranks(uncached->cache, file->build_id, cached));
	if (cached[PART_SYMBOLS] && cached[PART_DWARF] && cached[PART_CODE])
		return NULL;
	if (!cached[PART_SYMBOLS])
		return index_in_memory(uncached, file, kind);
	TRY(ingest_identify(file->text, &uncached->arena, &identity));
	for (enum part part = 0; part < PART_COUNT; part++)
		if (identity.ranks[part] > cached[part])
			return index_in_memory(uncached, file, kind);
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
static struct error *index_running_files(struct uncached *uncached, struct running_files *files,
                                         const struct selection *selection, struct wanted *kernel)
{
	CLEANUP(add_result_free) struct add_result result = { 0 };
	size_t kernel_files = files->paths.count;

	vec_for_each(path, &files->paths)
		vec_push_in(&uncached->arena, &uncached->kernel_paths, *path);
	find_running_modules(files, modules_needed(selection, &uncached->arena));
	vec_for_each(message, &files->notes)
		note("%s", *message);
	TRY(open_scratch(uncached));
	TRY(ingest_add(uncached->scratch,
	               &(struct add_request){ .paths = files->paths,
	                                      .only_functions = uncached->only_functions },
	               &result));
	vec_for_each(failure, &result.failures) {
		for (size_t i = 0; i < kernel_files; i++)
			if (streq(failure->path, files->paths.items[i]))
				return TAKE(failure->error);
		note("%s", failure->error->message);
	}
	vec_for_each(image, &result.images) {
		const char *build_id = arena_strdup(&uncached->arena, image->identity.build_id);

		if (image->identity.kind == IMAGE_KERNEL)
			kernel->build_id = build_id;
		else
			vec_push_in(&uncached->arena, &kernel->modules, build_id);
	}
	return NULL;
}

/* The host's files are looked at only if its kernel is not cached. */
static struct error *load_running(struct uncached *uncached, const struct selection *selection,
                                  struct wanted *wanted)
{
	int64_t start = milliseconds();

	wanted->text = running_kernel(&uncached->arena);
	if (has_cached_kernel(uncached->cache, wanted->text))
		return NULL;

	struct running_files files = { .host = host_identify(&uncached->arena),
		                       .arena = &uncached->arena };
	struct error *error = find_running_kernel(&files);
	/* A release, unlike a build-id, may still select cached modules. */
	if (error && !files.host.build_id) {
		report(error);
		return NULL;
	}
	TRY(error);
	TRY(index_running_files(uncached, &files, selection, wanted));
	if (!note_if_slow(start, "running"))
		uncached->quick_kernel = "running";
	return NULL;
}

struct error *resolve_operands(struct uncached *uncached, const struct selection *selection,
                               enum image_kind kind, wanted_vec *all)
{
	vec_for_each(operand, kind == IMAGE_KERNEL ? &selection->kernels : &selection->modules) {
		struct wanted *wanted = vec_push_in(&uncached->arena, all, { .text = *operand });
		if (names_a_file(*operand, kind))
			TRY(load_file(uncached, wanted, kind));
		else if (kind == IMAGE_KERNEL && streq(*operand, "running"))
			TRY(load_running(uncached, selection, wanted));
	}
	return NULL;
}

struct error *index_all_units(struct uncached *uncached)
{
	int64_t start = milliseconds();

	uncached->only_functions = (string_vec){ 0 };
	vec_for_each(path, &uncached->kernel_paths)
		TRY(ingest_file(uncached->scratch, *path, uncached->only_functions));
	if (uncached->quick_kernel)
		note_if_slow(start, uncached->quick_kernel);
	return NULL;
}

void uncached_free(struct uncached *uncached)
{
	cache_close(uncached->scratch);
	arena_free(&uncached->arena);
}
