/* Decides which parts of one kernel or module to index, indexes them, and queues them. */
#include "base/memory.h"
#include "index/index.h"
#include "ingest/writer.h"
#include "input/boot_image.h"

enum {
	/* When there are many files, a smaller one is indexed on a single core. */
	PARALLEL_SIZE = 16 << 20,
	RETRIES_FOR_DWZ = 1,
	/* The debug file that has the symbols may itself wait for its dwz file. */
	RETRIES_FOR_SYMBOLS = RETRIES_FOR_DWZ + 1
};

struct job {
	struct ingest_state *state;
	const struct origin *origin;
	struct elf_file *file;
	struct identity identity;
	struct build_state *build;
	struct elf_file debug_file; /* the separate debug file that `file` names, if needed */
	struct elf_file dwz_file;
};

static void job_close(struct job *job)
{
	elf_file_close(&job->debug_file);
	elf_file_close(&job->dwz_file);
}

static uint8_t stored_rank(const struct job *job, enum part part)
{
	HOLD(&job->state->lock);

	return job->build->identity.ranks[part];
}

static bool has_current_dwarf(const struct job *job)
{
	HOLD(&job->state->lock);

	return job->build->identity.ranks[PART_DWARF] > DWARF_OF_SOME_UNITS &&
	       has_current_part(&job->build->identity, PART_DWARF) &&
	       has_current_part(&job->build->identity, PART_TYPES);
}

void store_path(struct ingest_state *state, const struct origin *origin,
                const struct identity *identity)
{
	struct image_facts *facts = xcalloc(1, sizeof(*facts));

	facts->identity = copy_identity(&facts->arena, identity);

	struct submission submission = { .origin = *origin,
		                         .build = find_build(state, identity),
		                         .facts = facts,
		                         .offered = facts->identity };
	memset(facts->identity.ranks, 0, sizeof(facts->identity.ranks));
	writer_submit(state->writer, submission);
}

enum action {
	ACTION_STORE_PATH,
	ACTION_WAIT, /* another worker is indexing a copy */
	ACTION_INDEX,
};

/* Keeps in `wanted` only the parts that the cache lacks, or has at a lower rank. */
static enum action claim_parts(struct job *job, struct identity *wanted)
{
	HOLD(&job->state->lock);
	struct build_state *build = job->build;

	if (job->identity.ranks[PART_SYMBOLS] && !elf_has_only_kallsyms(job->file->elf) &&
	    !job->origin->package && !build->symbols_path)
		build->symbols_path = job->origin->path;
	if (!has_any_better_part(wanted, &build->identity))
		return ACTION_STORE_PATH;
	for (size_t part = 0; part < PART_COUNT; part++)
		if (!has_better_part(wanted, &build->identity, part))
			wanted->ranks[part] = 0;
	if (ranks_cover(build->claimed, wanted->ranks) && !job->state->retries)
		return ACTION_WAIT;
	for (size_t part = 0; part < PART_COUNT; part++)
		build->claimed[part] = MAX(build->claimed[part], wanted->ranks[part]);
	return ACTION_INDEX;
}

/* The missing file may still be found among the other inputs. After `retries` rounds, fail. */
static struct error *wait_or_fail(struct job *job, unsigned retries, struct error *error)
{
	if (job->state->retries >= retries)
		return error;
	error_free(error);
	postpone(job->state, job->origin, &job->identity, false);
	return NULL;
}

static struct error *missing_dwz_error(struct elf_link link)
{
	return error_hint(error_new("its dwz supplementary file %s (build-id %s) is missing, "
	                            "or is of another build",
	                            link.path, link.build_id),
	                  "add that file, or the package that has it, in the same command");
}

static struct error *index_and_submit(struct job *job, const struct identity *wanted)
{
	struct ingest_state *state = job->state;
	uint64_t size = job->file->input.source.size;
	struct elf_link link = { 0 };

	if (needs_dwarf(wanted->ranks))
		TRY(elf_dwz_link(job->file->elf, &link));
	if (link.build_id)
		TRY(open_dwz_file(state, job->origin, link, &job->dwz_file));
	if (link.build_id && !job->dwz_file.elf)
		return wait_or_fail(job, RETRIES_FOR_DWZ, missing_dwz_error(link));

	CLEANUP(facts_free_p) struct image_facts *facts = xcalloc(1, sizeof(*facts));
	struct index_options options = {
		.dwz = job->dwz_file.elf,
		.runner = size >= PARALLEL_SIZE || state->has_few_files ? state->runner : NULL,
	};
	if (wanted->ranks[PART_DWARF] == DWARF_OF_SOME_UNITS)
		options.only_functions = state->request->only_functions;
	CLEANUP(error_free_p)
	struct error *error = index_image(job->file->elf, wanted, options, facts);

	/* If a file changed, that is the cause of whatever else went wrong. */
	TRY(input_check_unchanged(&job->file->input));
	TRY(input_check_unchanged(&job->dwz_file.input));
	TRY(TAKE(error));

	struct submission submission = { .origin = *job->origin,
		                         .build = job->build,
		                         .offered = facts->identity,
		                         .weight = size };
	memcpy(submission.offered.ranks, job->identity.ranks, sizeof(job->identity.ranks));
	submission.facts = TAKE(facts);
	/* Storing can take a while, and needs none of the file's memory. */
	elf_file_close(job->file);
	writer_submit(state->writer, submission);
	return NULL;
}

/* Indexes the debug file that a stripped file names, if the cache has no DWARF for it. */
static struct error *follow_debug_link(struct job *job)
{
	struct elf_link link;

	if (job->origin->package || elf_has_section(job->file->elf, ".debug_info") ||
	    has_current_dwarf(job))
		return NULL;
	TRY(elf_debug_link(job->file->elf, &link));
	if (!find_separate_file(job->origin->path, link, &job->debug_file) ||
	    !elf_has_section(job->debug_file.elf, ".debug_info"))
		return NULL;

	pthread_mutex_lock(&job->state->lock);
	const char *path = arena_strdup(state_arena(job->state), job->debug_file.path);
	bool is_new = string_map_slot(&job->state->seen_paths, path)->number++ == 0;
	pthread_mutex_unlock(&job->state->lock);
	if (is_new)
		ingest_from_disk(job->state, &(struct origin){ path, path, NULL, true, 0 });
	return NULL;
}

/* The code of a stripped kernel can be decoded only with the symbols of its debug file. */
static struct error *use_debug_file_symbols(struct job *job)
{
	pthread_mutex_lock(&job->state->lock);
	const char *path = job->build->symbols_path;
	pthread_mutex_unlock(&job->state->lock);

	if (!job->debug_file.elf && path)
		elf_file_open(&job->debug_file, path, job->identity.build_id);
	return job->debug_file.elf ? elf_borrow_symbols(job->file->elf, job->debug_file.elf) : NULL;
}

static struct error *stripped_module_error(void)
{
	return error_hint(error_new("stripped of its symbol table"),
	                  "add the module as it was built, or as it is loaded");
}

/* Its debug file's symbols are better than its kallsyms. It needs neither if the cache has some. */
static struct error *find_kernel_symbols(struct job *job)
{
	TRY(use_debug_file_symbols(job));

	struct error *error = load_kallsyms(job->file->elf);
	if (!stored_rank(job, PART_SYMBOLS))
		return error;
	error_free(error);
	return NULL;
}

static struct error *ingest_parts(struct job *job)
{
	uint8_t *ranks = job->identity.ranks;

	TRY(rank_parts(job->file->elf, &job->identity));
	/* Some units rank below all, so indexing the file again replaces them. */
	if (job->state->request->only_functions.count && job->identity.kind == IMAGE_KERNEL &&
	    ranks[PART_DWARF] && !stored_rank(job, PART_DWARF))
		ranks[PART_DWARF] = ranks[PART_TYPES] = DWARF_OF_SOME_UNITS;

	struct identity wanted = job->identity;
	switch (claim_parts(job, &wanted)) {
	case ACTION_STORE_PATH:
		store_path(job->state, job->origin, &job->identity);
		return NULL;
	case ACTION_WAIT:
		postpone(job->state, job->origin, &job->identity, true);
		return NULL;
	default:
		return index_and_submit(job, &wanted);
	}
}

struct error *ingest_image(struct ingest_state *state, const struct origin *origin,
                           struct elf_file *file, struct identity identity)
{
	CLEANUP(job_close)
	struct job job = { state, origin, file, identity, .build = find_build(state, &identity) };

	TRY(follow_debug_link(&job));
	if (!elf_has_symbols(file->elf) && !elf_has_section(file->elf, ".debug_info")) {
		if (!state->retries ||
		    (!stored_rank(&job, PART_SYMBOLS) && state->retries < RETRIES_FOR_SYMBOLS)) {
			postpone(state, origin, &identity, false);
			return NULL;
		}
		if (identity.kind == IMAGE_KERNEL)
			TRY(find_kernel_symbols(&job));
		else if (!stored_rank(&job, PART_SYMBOLS))
			return stripped_module_error();
	}
	return ingest_parts(&job);
}
