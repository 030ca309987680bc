/* Decides what to do with a file, by what it turns out to be. */
#include "base/file_name.h"
#include "ingest/run.h"
#include "input/boot_image.h"

struct job {
	struct run *run;
	const struct origin *origin;
	struct elf_file file;
};

static void job_close(struct job *job)
{
	elf_file_close(&job->file);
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

static void keep_boot_image(struct job *job, const char *release)
{
	HOLD(&job->run->lock);

	vec_push_in(run_arena(job->run), &job->run->boot_images,
	            (struct boot_image){ job->origin->shown,
	                                 arena_strdup(run_arena(job->run), release) });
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
		return if_expected_whole(origin, error);
	if (role == ELF_ROLE_DWZ) {
		const char *build_id = NULL;

		TRY(elf_dwz_id(job->file.elf, &build_id));
		if (build_id) {
			mark_fruitful(job);
			keep_alternate(job->run, origin, build_id, &job->file.input);
			return NULL;
		}
	}
	error = refuse_elf(role, &identity);
	if (error)
		return role == ELF_ROLE_IMAGE ? if_expected_whole(origin, error)
		                          : if_expected(origin, error);
	mark_fruitful(job);
	return ingest_image(job->run, origin, &job->file, identity);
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
