#include "ingest/ingest.h"

#include "index/index.h"
#include "ingest/state.h"
#include "input/boot_image.h"

struct error *open_kernel_or_module(const char *path, struct elf_file *file)
{
	TRY(input_open(path, &file->input));
	TRY(reject_content(&file->input));
	if (file->input.content == CONTENT_BOOT_IMAGE)
		return boot_image_open(&file->input, &file->elf);
	return elf_image_open(file->input.source, &file->elf);
}

static struct error *read_build_id(const char *path, struct arena *arena, const char **build_id)
{
	CLEANUP(elf_file_close) struct elf_file file = { 0 };

	TRY(open_kernel_or_module(path, &file));
	*build_id = arena_strdup(arena, elf_build_id(file.elf));
	return *build_id ? NULL : error_new("no build-id");
}

struct error *ingest_build_id(const char *path, struct arena *arena, const char **build_id)
{
	return error_wrap(read_build_id(path, arena, build_id), "%s", path);
}

static struct error *read_identity(const char *path, struct arena *arena, struct identity *identity)
{
	CLEANUP(elf_file_close) struct elf_file file = { 0 };
	struct identity own;
	enum elf_role role;

	TRY(open_kernel_or_module(path, &file));
	TRY(elf_identify(file.elf, path, &role, &own));
	TRY(reject_elf(role, &own));
	/* A kernel has an identity even if it has no symbols. */
	if (own.kind == IMAGE_KERNEL)
		error_free(load_kallsyms(file.elf));
	TRY(rank_parts(file.elf, &own));
	*identity = copy_identity(arena, &own);
	return NULL;
}

struct error *ingest_identify(const char *path, struct arena *arena, struct identity *identity)
{
	return error_wrap(read_identity(path, arena, identity), "%s", path);
}

struct error *ingest_file(struct cache *cache, const char *path, string_vec only_functions)
{
	const struct add_request request = { .paths = { .items = &path, .count = 1 },
		                             .only_functions = only_functions };
	CLEANUP(add_result_free) struct add_result result = { 0 };

	TRY(ingest_add(cache, &request, &result));
	return result.failures.count ? TAKE(result.failures.items[0].error) : NULL;
}
