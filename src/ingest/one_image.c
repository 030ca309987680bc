/* Takes one kernel or module from its identity to the writer's queue. */
#include "base/memory.h"
#include "index/index.h"
#include "ingest/writer.h"
#include "input/boot_image.h"

enum {
	/* Among many files, a smaller one is not worth sharing between cores. */
	SHARED_SIZE = 16 << 20,
	RETRIES_FOR_ALTERNATE = 1,
	/* The debug file that has the symbols may itself wait for its dwz file. */
	RETRIES_FOR_SYMBOLS = RETRIES_FOR_ALTERNATE + 1
};

struct job {
	struct run *run;
	const struct origin *origin;
	struct elf_file *file;
	struct identity identity;
	struct record *build;
	struct elf_file debug_file; /* the separate one that `file` names, if it is of use */
	struct elf_file alternate;
};

static void job_close(struct job *job)
{
	elf_file_close(&job->debug_file);
	elf_file_close(&job->alternate);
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
		                         .build = ledger_record(run, identity),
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
	struct record *build = job->build;

	if (job->identity.ranks[PART_SYMBOLS] && !job->origin->package && !build->symbols_path)
		build->symbols_path = job->origin->path;
	if (ranks_cover(build->identity.ranks, wanted))
		return PLAN_PATH_ONLY;
	for (size_t part = 0; part < PART_COUNT; part++)
		if (wanted[part] <= build->identity.ranks[part])
			wanted[part] = 0;
	if (ranks_cover(build->claimed, wanted) && !job->run->retries)
		return PLAN_WAIT;
	for (size_t part = 0; part < PART_COUNT; part++)
		build->claimed[part] = MAX(build->claimed[part], wanted[part]);
	return PLAN_INDEX;
}

/* What it lacks may still turn up among the other files; else `error` stands. */
static struct error *wait_or_fail(struct job *job, unsigned retries, struct error *error)
{
	if (job->run->retries >= retries)
		return error;
	error_free(error);
	postpone(job->run, job->origin, &job->identity, false);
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
	uint64_t size = job->file->input.source.size;
	struct elf_link link = { 0 };

	if (wanted->ranks[PART_DWARF])
		TRY(elf_dwz_link(job->file->elf, &link));
	if (link.build_id)
		TRY(open_alternate(run, job->origin, link, &job->alternate));
	if (link.build_id && !job->alternate.elf)
		return wait_or_fail(job, RETRIES_FOR_ALTERNATE, missing_alternate(link));

	CLEANUP(facts_free_p) struct image_facts *facts = xcalloc(1, sizeof(*facts));
	struct runner *runner = size >= SHARED_SIZE || run->has_few_files ? run->runner : NULL;
	CLEANUP(error_free_p)
	struct error *error =
		index_image(job->file->elf, wanted, job->alternate.elf, runner, facts);

	/* If a file changed, that is the cause of whatever else went wrong. */
	TRY(input_check_unchanged(&job->file->input));
	TRY(input_check_unchanged(&job->alternate.input));
	TRY(TAKE(error));

	struct submission submission = { .origin = *job->origin,
		                         .build = job->build,
		                         .offered = facts->identity,
		                         .weight = size };
	memcpy(submission.offered.ranks, job->identity.ranks, sizeof(job->identity.ranks));
	submission.facts = TAKE(facts);
	/* Storing can take a while, and needs none of the file's memory. */
	elf_file_close(job->file);
	writer_submit(run->writer, submission);
	return NULL;
}

/* Indexes the debug file that a stripped file names, if the cache has no DWARF for it. */
static struct error *follow_debug_link(struct job *job)
{
	struct elf_link link;

	if (job->origin->package || elf_has_section(job->file->elf, ".debug_info") ||
	    stored_rank(job, PART_DWARF))
		return NULL;
	TRY(elf_debug_link(job->file->elf, &link));
	if (!find_separate_file(job->origin->path, link, &job->debug_file) ||
	    !elf_has_section(job->debug_file.elf, ".debug_info"))
		return NULL;

	pthread_mutex_lock(&job->run->lock);
	const char *path = arena_strdup(run_arena(job->run), job->debug_file.path);
	bool is_new = string_map_slot(&job->run->met, path)->number++ == 0;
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
	return job->debug_file.elf ? elf_borrow_symbols(job->file->elf, job->debug_file.elf) : NULL;
}

static struct error *without_symbols(const struct identity *identity)
{
	if (identity->kind == IMAGE_KERNEL)
		return boot_image_error(identity->release);
	return error_hint(error_new("stripped of its symbol table"),
	                  "add the module as it was built, or as it is loaded");
}

static struct error *ingest_parts(struct job *job)
{
	TRY(rank_parts(job->file->elf, &job->identity));

	struct identity wanted = job->identity;
	switch (claim_parts(job, wanted.ranks)) {
	case PLAN_PATH_ONLY:
		store_path(job->run, job->origin, &job->identity);
		return NULL;
	case PLAN_WAIT:
		postpone(job->run, job->origin, &job->identity, true);
		return NULL;
	default:
		return index_and_submit(job, &wanted);
	}
}

struct error *ingest_image(struct run *run, const struct origin *origin, struct elf_file *file,
                           struct identity identity)
{
	CLEANUP(job_close)
	struct job job = { run, origin, file, identity, .build = ledger_record(run, &identity) };

	TRY(follow_debug_link(&job));
	if (!elf_has_symbols(file->elf) && !elf_has_section(file->elf, ".debug_info")) {
		if (!run->retries || !stored_rank(&job, PART_SYMBOLS))
			return wait_or_fail(&job, RETRIES_FOR_SYMBOLS, without_symbols(&identity));
		if (identity.kind == IMAGE_KERNEL)
			TRY(borrow_symbols(&job));
	}
	return ingest_parts(&job);
}
