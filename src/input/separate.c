#include "input/separate.h"

#include "base/memory.h"
#include "base/str.h"

#define DEBUG_ROOT "/usr/lib/debug"

void elf_file_close(struct elf_file *file)
{
	elf_image_close(file->elf);
	input_close(&file->input);
	free(file->path);
	*file = (struct elf_file){ 0 };
}

static struct error *open_elf(struct elf_file *file, const char *path, const char **id)
{
	TRY(input_open(path, &file->input));
	if (file->input.content != CONTENT_ELF)
		return NULL;
	file->path = realpath(path, NULL);
	TRY(elf_image_open(file->input.source, &file->elf));
	return elf_dwz_id(file->elf, id);
}

bool elf_file_open(struct elf_file *file, const char *path, const char *build_id)
{
	const char *id = NULL;

	/* The path is only a candidate, so an error is not reported. */
	error_free(open_elf(file, path, &id));
	if (id && file->path && streq(id, build_id))
		return true;
	elf_file_close(file);
	return false;
}

/* `root` is a prefix of `folder`; `rest` is what follows it. */
static void list_below_root(const char *root, const char *rest, struct elf_link link,
                            struct arena *arena, string_vec *paths)
{
	const char *by_id =
		arena_printf(arena, ".build-id/%.2s/%s.debug", link.build_id, link.build_id + 2);

	if (link.path && *link.path == '/')
		vec_push_in(arena, paths, arena_printf(arena, "%s%s", root, link.path));
	else if (link.path)
		vec_push_in(arena, paths,
		            arena_printf(arena, "%s" DEBUG_ROOT "%s/%s", root, rest, link.path));
	vec_push_in(arena, paths, arena_printf(arena, "%s/%s", root, by_id));
	vec_push_in(arena, paths, arena_printf(arena, "%s" DEBUG_ROOT "/%s", root, by_id));
}

static string_vec list_candidates(const char *from, struct elf_link link, struct arena *arena)
{
	const char *folder =
		arena_strndup(arena, from, (size_t)((strrchr(from, '/') ?: from) - from));
	string_vec paths = { 0 };

	if (link.path && *link.path != '/') {
		vec_push_in(arena, &paths, arena_printf(arena, "%s/%s", folder, link.path));
		vec_push_in(arena, &paths, arena_printf(arena, "%s/.debug/%s", folder, link.path));
	}
	for (size_t length = strlen(folder) + 1; length-- > 0;)
		if (!folder[length] || folder[length] == '/')
			list_below_root(arena_strndup(arena, folder, length), folder + length, link,
			                arena, &paths);
	return paths;
}

bool find_separate_file(const char *from, struct elf_link link, struct elf_file *file)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	string_vec paths = list_candidates(from, link, &arena);

	vec_for_each(path, &paths) {
		if (!elf_file_open(file, *path, link.build_id))
			continue;
		if (elf_has_section(file->elf, ".debug_info") ||
		    elf_has_section(file->elf, ".debug_str"))
			return true;
		elf_file_close(file);
	}
	return false;
}
