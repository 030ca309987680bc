/* Opens a file, finds out what kind it is, and passes it on to the code for that kind. */
#include "base/file_name.h"
#include "ingest/state.h"
#include "input/boot_image.h"
#include "input/spool.h"

struct job {
	struct ingest_state *state;
	const struct origin *origin;
	struct elf_file file;
	bool is_deferred; /* a package or a cache, which is read later */
};

static void job_close(struct job *job)
{
	elf_file_close(&job->file);
}

/*
 * Folders and packages hold many other files. Keep the error only if the user named the file, or
 * its name is that of a module.
 */
static struct error *error_if_expected(const struct origin *origin, struct error *error)
{
	if (origin->is_named || is_module_file_name(origin->shown))
		return error;
	error_free(error);
	return NULL;
}

/* A build tree has intermediate files named vmlinux, so report one only if it is corrupt. */
static struct error *corruption_if_expected(const struct origin *origin, struct error *error)
{
	return is_kernel_file_name(origin->shown) ? error : error_if_expected(origin, error);
}

static void mark_used(struct job *job)
{
	HOLD(&job->state->lock);

	vec_push_in(state_arena(job->state), &job->state->used_paths, job->origin->shown);
}

/* The modules beside a boot image that cannot be read are still of use, so it only gets a note. */
static void skip_boot_image(struct job *job, struct error *error)
{
	HOLD(&job->state->lock);
	struct arena *arena = state_arena(job->state);
	const char *release = boot_image_release(arena, &job->file.input);

	/* Memory testers and boot loaders have the same headers. */
	if (release || is_boot_image_file_name(job->origin->shown))
		vec_push_in(arena, &job->state->skipped_images,
		            (struct skipped_image){ job->origin->shown, release,
		                                    arena_concat(arena, error->message,
		                                                 error->hint ? "; " : "",
		                                                 error->hint ?: "") });
	error_free(error);
}

static struct error *open_boot_image(struct job *job, struct identity *identity)
{
	enum elf_role role;

	TRY(boot_image_open(&job->file.input, &job->file.elf));
	TRY(load_kallsyms(job->file.elf));
	TRY(elf_identify(job->file.elf, job->origin->shown, &role, identity));
	return reject_elf(role, identity);
}

static struct error *ingest_boot_image(struct job *job)
{
	struct identity identity;
	struct error *error = open_boot_image(job, &identity);

	if (error && job->origin->is_named)
		return error;
	if (error) {
		skip_boot_image(job, error);
		return NULL;
	}
	mark_used(job);
	return ingest_image(job->state, job->origin, &job->file, identity);
}

static struct error *ingest_elf(struct job *job)
{
	const struct origin *origin = job->origin;
	enum elf_role role = ELF_ROLE_PROGRAM;
	struct identity identity;
	struct error *error = elf_image_open(job->file.input.source, &job->file.elf);

	if (!error)
		error = elf_identify(job->file.elf, origin->shown, &role, &identity);
	if (error)
		return corruption_if_expected(origin, error);
	if (role == ELF_ROLE_DWZ) {
		const char *build_id = NULL;

		TRY(elf_dwz_id(job->file.elf, &build_id));
		if (build_id) {
			mark_used(job);
			keep_dwz_file(job->state, origin, build_id, &job->file.input);
			return NULL;
		}
	}
	error = reject_elf(role, &identity);
	if (error)
		return role == ELF_ROLE_IMAGE ? corruption_if_expected(origin, error)
		                              : error_if_expected(origin, error);
	mark_used(job);
	return ingest_image(job->state, origin, &job->file, identity);
}

static void defer_to(struct job *job, origin_vec *list)
{
	HOLD(&job->state->lock);

	vec_push_in(state_arena(job->state), list, *job->origin);
	job->is_deferred = true;
}

static struct error *ingest_content(struct job *job)
{
	const struct origin *origin = job->origin;
	const struct input_file *input = &job->file.input;

	if (input->content == CONTENT_ELF)
		return ingest_elf(job);
	if (input->content == CONTENT_BOOT_IMAGE)
		return ingest_boot_image(job);
	if (input->content == CONTENT_ARCHIVE && !origin->package &&
	    (origin->is_named || is_package_file_name(origin->shown)))
		defer_to(job, &job->state->packages);
	else if (input->content == CONTENT_DATABASE && is_spooled(origin->path))
		return origin->is_named
		               ? error_new(
					 "a cache cannot be merged from a pipe: save it to a file")
		               : NULL;
	else if (input->content == CONTENT_DATABASE && origin->is_named)
		defer_to(job, &job->state->caches);
	else
		return error_if_expected(origin, reject_content(input));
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
		error = corruption_if_expected(origin, opening_error);
	record_failure(job->state, origin->shown, error);
}

void ingest_from_disk(struct ingest_state *state, const struct origin *origin)
{
	CLEANUP(job_close) struct job job = { .state = state, .origin = origin };

	if (cache_is_at(state->cache, origin->path))
		finish_job(&job, error_new("this is the cache that is being added to"));
	else
		finish_job(&job, input_open(origin->path, &job.file.input));
	if (!job.is_deferred)
		record_progress(state, origin->shown, origin->size);
}

void ingest_member(struct ingest_state *state, const struct origin *origin, uint8_t *data,
                   size_t size)
{
	CLEANUP(job_close) struct job job = { .state = state, .origin = origin };

	finish_job(&job, input_adopt(data, size, &job.file.input));
}
