/* Takes one file from its first bytes to the writer's queue. */
#include "base/file_name.h"
#include "base/memory.h"
#include "base/text.h"
#include "index/index.h"
#include "ingest/writer.h"
#include "input/boot_image.h"

enum {
	/* Among many files, a smaller one is not worth sharing between cores. */
	SHARED_SIZE = 16 << 20
};

struct job {
	struct run *run;
	const struct origin *origin;
	struct elf_file file;
	struct identity identity;
	struct build *build;
	struct elf_file debug_file; /* the separate one that `file` names, if it is of use */
	struct elf_file alternate;
};

static void job_close(struct job *job)
{
	elf_file_close(&job->file);
	elf_file_close(&job->debug_file);
	elf_file_close(&job->alternate);
}

/* In a folder or package, what is no kernel or module is only news if its name says it is one. */
static struct error *if_expected(const struct origin *origin, struct error *error)
{
	if (origin->is_named || is_module_file_name(origin->shown))
		return error;
	error_free(error);
	return NULL;
}

/* A kernel's build has other files named vmlinux, but none that is damaged. */
static struct error *if_expected_whole(const struct origin *origin, struct error *error)
{
	return is_kernel_file_name(origin->shown) ? error : if_expected(origin, error);
}

static void mark_fruitful(struct job *job)
{
	HOLD(&job->run->lock);

	vec_push_in(run_arena(job->run), &job->run->fruitful, job->origin->shown);
}

static uint8_t stored_rank(const struct job *job, enum part part)
{
	HOLD(&job->run->lock);

	return job->build->identity.ranks[part];
}

void store_path(struct run *run, const struct origin *origin, const struct identity *identity)
{
	struct image_facts *facts = xcalloc(1, sizeof(*facts));

	facts->identity = copy_identity(&facts->arena, identity);

	struct submission submission = { .origin = *origin,
		                         .build = ledger_build(run, identity),
		                         .facts = facts,
		                         .offered = facts->identity };
	memset(facts->identity.ranks, 0, sizeof(facts->identity.ranks));
	writer_submit(run->writer, submission);
}

enum plan {
	PLAN_PATH_ONLY,
	PLAN_WAIT, /* another worker is indexing a copy */
	PLAN_INDEX,
};

/* Keeps in `wanted` the parts that the cache lacks or has worse. */
static enum plan claim_parts(struct job *job, uint8_t wanted[PART_COUNT])
{
	HOLD(&job->run->lock);
	struct build *build = job->build;

	if (job->identity.ranks[PART_SYMBOLS] && !job->origin->package && !build->symbols_path)
		build->symbols_path = job->origin->path;
	if (ranks_cover(build->identity.ranks, wanted))
		return PLAN_PATH_ONLY;
	for (size_t part = 0; part < PART_COUNT; part++)
		if (wanted[part] <= build->identity.ranks[part])
			wanted[part] = 0;
	if (ranks_cover(build->claimed, wanted) && !job->run->is_last_chance)
		return PLAN_WAIT;
	for (size_t part = 0; part < PART_COUNT; part++)
		build->claimed[part] = MAX(build->claimed[part], wanted[part]);
	return PLAN_INDEX;
}

/* What it lacks may still turn up among the other files; else `error` stands. */
static struct error *wait_or_fail(struct job *job, struct error *error)
{
	if (job->run->is_last_chance)
		return error;
	error_free(error);
	postpone(job->run, job->origin, &job->identity);
	return NULL;
}

static struct error *missing_alternate(struct elf_link link)
{
	return error_hint(error_new("its dwz alternate file %s (build-id %s) is missing, or is of "
	                            "another build",
	                            link.path, link.build_id),
	                  "add that file, or the package that has it, in the same command");
}

static struct error *index_and_submit(struct job *job, const struct identity *wanted)
{
	struct run *run = job->run;
	uint64_t size = job->file.input.source.size;
	struct elf_link link = { 0 };

	if (wanted->ranks[PART_DEBUG])
		TRY(elf_alternate_link(job->file.elf, &link));
	if (link.build_id)
		TRY(open_alternate(run, job->origin, link, &job->alternate));
	if (link.build_id && !job->alternate.elf)
		return wait_or_fail(job, missing_alternate(link));

	CLEANUP(facts_free_p) struct image_facts *facts = xcalloc(1, sizeof(*facts));
	struct runner *runner = size >= SHARED_SIZE || run->has_few_files ? run->runner : NULL;
	CLEANUP(error_free_p)
	struct error *error = index_image(job->file.elf, wanted, job->alternate.elf, runner, facts);

	/* If a file changed, that is the cause of whatever else went wrong. */
	TRY(input_check_unchanged(&job->file.input));
	TRY(input_check_unchanged(&job->alternate.input));
	TRY(TAKE(error));

	struct submission submission = { .origin = *job->origin,
		                         .build = job->build,
		                         .offered = facts->identity,
		                         .weight = size };
	memcpy(submission.offered.ranks, job->identity.ranks, sizeof(job->identity.ranks));
	submission.facts = TAKE(facts);
	/* Storing can take a while, and needs none of the file's memory. */
	elf_file_close(&job->file);
	writer_submit(run->writer, submission);
	return NULL;
}

/* Indexes the debug file that a stripped file names, if the cache has no DWARF for it. */
static struct error *follow_debug_link(struct job *job)
{
	struct elf_link link;

	if (job->origin->package || elf_has_section(job->file.elf, ".debug_info") ||
	    stored_rank(job, PART_DEBUG))
		return NULL;
	TRY(elf_debug_link(job->file.elf, &link));
	if (!find_separate_file(job->origin->path, link, &job->debug_file) ||
	    !elf_has_section(job->debug_file.elf, ".debug_info"))
		return NULL;

	pthread_mutex_lock(&job->run->lock);
	const char *path = arena_strdup(run_arena(job->run), job->debug_file.path);
	bool is_new = text_map_slot(&job->run->met, path)->number++ == 0;
	pthread_mutex_unlock(&job->run->lock);
	if (is_new)
		ingest_from_disk(job->run, &(struct origin){ path, path, NULL, true });
	return NULL;
}

/* A kernel without symbols has code that only those of its debug file make sense of. */
static struct error *borrow_symbols(struct job *job)
{
	pthread_mutex_lock(&job->run->lock);
	const char *path = job->build->symbols_path;
	pthread_mutex_unlock(&job->run->lock);

	if (!job->debug_file.elf && path)
		elf_file_open(&job->debug_file, path, job->identity.build_id);
	return job->debug_file.elf ? elf_borrow_symbols(job->file.elf, job->debug_file.elf) : NULL;
}

static struct error *without_symbols(const struct identity *identity)
{
	if (identity->kind == IMAGE_KERNEL)
		return boot_image_error(identity->release);
	return error_hint(error_new("stripped of its symbol table"),
	                  "add the module as it was built, or as it is loaded");
}

static void keep_boot_image(struct job *job, const char *release)
{
	HOLD(&job->run->lock);

	vec_push_in(run_arena(job->run), &job->run->boot_images,
	            (struct boot_image){ job->origin->shown,
	                                 arena_strdup(run_arena(job->run), release) });
}

static struct error *ingest_image(struct job *job)
{
	struct run *run = job->run;
	struct elf_image *elf = job->file.elf;
	bool is_bare = !elf_has_symbols(elf) && !elf_has_section(elf, ".debug_info");

	mark_fruitful(job);
	job->build = ledger_build(run, &job->identity);
	TRY(follow_debug_link(job));
	if (is_bare && !run->is_last_chance) {
		job->identity.ranks[PART_SYMBOLS] = UINT8_MAX;
		postpone(run, job->origin, &job->identity);
		return NULL;
	}
	if (is_bare && !stored_rank(job, PART_SYMBOLS))
		return without_symbols(&job->identity);
	if (is_bare && job->identity.kind == IMAGE_KERNEL)
		TRY(borrow_symbols(job));
	TRY(rank_parts(elf, &job->identity));

	struct identity wanted = job->identity;
	switch (claim_parts(job, wanted.ranks)) {
	case PLAN_PATH_ONLY:
		store_path(run, job->origin, &job->identity);
		return NULL;
	case PLAN_WAIT:
		postpone(run, job->origin, &job->identity);
		return NULL;
	default:
		return index_and_submit(job, &wanted);
	}
}

static struct error *ingest_elf(struct job *job)
{
	const struct origin *origin = job->origin;
	enum elf_role role = ROLE_PROGRAM;
	struct error *error = elf_image_open(job->file.input.source, &job->file.elf);

	if (!error)
		error = elf_identify(job->file.elf, origin->shown, &role, &job->identity);
	if (error)
		return if_expected_whole(origin, error);
	if (role == ROLE_ALTERNATE) {
		const char *build_id = NULL;

		TRY(elf_alternate_id(job->file.elf, &build_id));
		if (build_id) {
			mark_fruitful(job);
			keep_alternate(job->run, origin, build_id, &job->file.input);
			return NULL;
		}
	}
	error = refuse_elf(role, &job->identity);
	if (error)
		return role == ROLE_IMAGE ? if_expected_whole(origin, error)
		                          : if_expected(origin, error);
	return ingest_image(job);
}

static void set_aside(struct job *job, origin_vec *list)
{
	HOLD(&job->run->lock);

	vec_push_in(run_arena(job->run), list, *job->origin);
}

static struct error *ingest_content(struct job *job)
{
	const struct origin *origin = job->origin;
	const struct input_file *input = &job->file.input;
	CLEANUP(arena_free) struct arena arena = { 0 };

	if (input->content == CONTENT_ELF)
		return ingest_elf(job);
	if (input->content == CONTENT_ARCHIVE && !origin->package &&
	    (origin->is_named || is_package_file_name(origin->shown)))
		set_aside(job, &job->run->packages);
	else if (input->content == CONTENT_DATABASE && origin->is_named)
		set_aside(job, &job->run->caches);
	else if (input->content == CONTENT_BOOT_IMAGE && !origin->is_named)
		keep_boot_image(job,
		                boot_image_release(&arena, (struct bytes){ input->source.memory,
		                                                           input->source.size }));
	else
		return if_expected(origin, refuse_content(input));
	return NULL;
}

static void finish_job(struct job *job, struct error *opening_error)
{
	const struct origin *origin = job->origin;
	struct error *error;

	if (!opening_error)
		error = ingest_content(job);
	else if (is_package_file_name(origin->shown))
		error = opening_error;
	else
		error = if_expected_whole(origin, opening_error);
	record_failure(job->run, origin->shown, error);
}

void ingest_from_disk(struct run *run, const struct origin *origin)
{
	CLEANUP(job_close) struct job job = { .run = run, .origin = origin };

	if (cache_is_at(run->cache, origin->path))
		finish_job(&job, error_new("this is the cache that is being added to"));
	else
		finish_job(&job, input_open(origin->path, &job.file.input));
}

void ingest_member(struct run *run, const struct origin *origin, uint8_t *data, size_t size)
{
	CLEANUP(job_close) struct job job = { .run = run, .origin = origin };

	finish_job(&job, input_adopt(data, size, &job.file.input));
}
