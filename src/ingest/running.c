#include "ingest/running.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

#include "base/file_name.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/str.h"
#include "ingest/ingest.h"
#include "ingest/state.h"
#include "input/walk.h"

#define DEBUG_ROOT "/usr/lib/debug/"

/* The best first. '@' stands for the release and '#' for the build-id; a name may be a glob. */
static const struct kernel_place {
	const char *folder;
	const char *name;
} kernel_places[] = {
	{ DEBUG_ROOT "boot", "vmlinux-@" },             /* Debian, Ubuntu */
	{ DEBUG_ROOT "lib/modules/@", "vmlinux" },      /* Fedora, RHEL, make bindeb-pkg */
	{ DEBUG_ROOT "usr/lib/modules/@", "vmlinux*" }, /* SUSE */
	{ DEBUG_ROOT "boot", "vmlinux-@.debug" },       /* older SUSE */
	{ DEBUG_ROOT ".build-id", "#.debug" },
	{ "/usr/lib/modules/@/build", "vmlinux" }, /* Arch, and a kernel built here */
	{ "/lib/modules/@/build", "vmlinux" },
	{ "/boot", "vmlinux-@*" },
	{ "/usr/lib/modules/@", "vmlinu[xz]*" },
	{ "/lib/modules/@", "vmlinu[xz]*" },
	{ "/boot", "vmlinuz-@" },
	{ "/boot", "Image-@" },
	{ "/boot", "kernel-@" }, /* Gentoo */
	{ "/usr/lib/modules/@", "Image" },
	/* These names do not tell the release, so each file has to be unpacked. */
	{ "/boot", "vmlinuz*" },
	{ "/boot", "Image*" },
	{ "/boot", "kernel*.img" }, /* Raspberry Pi */
	{ "/boot/EFI/Linux", "*.efi" },
	{ "/efi/EFI/Linux", "*.efi" },
	{ "/boot/efi/EFI/Linux", "*.efi" },
};

static const char *const shipped_modules[] = { "/usr/lib/modules/@", "/lib/modules/@" };
static const char *const debug_modules[] = { DEBUG_ROOT "lib/modules/@",
	                                     DEBUG_ROOT "usr/lib/modules/@" };

static const char *expand(const struct running_files *files, const char *pattern)
{
	const char *mark = strpbrk(pattern, "@#"), *id = files->host.build_id ?: "--";

	if (!mark)
		return pattern;
	return arena_printf(files->arena, "%.*s%s%s", (int)(mark - pattern), pattern,
	                    *mark == '@' ? files->host.release
	                                 : arena_printf(files->arena, "%.2s/%s", id, id + 2),
	                    mark + 1);
}

/* Links lead to one file or folder from many places. False too if it does not exist. */
static bool is_first_visit(struct string_map *seen, struct arena *arena, const char *path)
{
	AUTO_FREE char *real = realpath(path, NULL);

	return real && string_map_slot(seen, arena_strdup(arena, real))->number++ == 0;
}

struct search {
	struct running_files *files;
	struct string_map seen;
	bool has_dwarf;
	bool has_code;
	/* Why the likeliest file was of no use, for when none is. */
	struct error *denial;
	struct error *mismatch;
};

static void search_free(struct search *search)
{
	string_map_free(&search->seen);
	error_free(search->denial);
	error_free(search->mismatch);
}

static bool is_denied(struct search *search, const char *path, int mode)
{
	if (access(path, mode) == 0 || errno != EACCES)
		return false;
	if (!search->denial)
		search->denial = error_hint(error_new("%s is not readable", path),
		                            "run 'dbgidx add running' as root, or copy the kernel "
		                            "to where you can read it, and add that");
	return true;
}

/* Without the host's build-id, the banner is the next best thing: it has the build's time. */
static struct error *check_build(const struct host *host, struct elf_image *elf, const char *path)
{
	struct identity identity;
	enum elf_role role;

	if (host->build_id && streq(host->build_id, elf_build_id(elf) ?: ""))
		return NULL;
	if (!host->build_id) {
		TRY(elf_identify(elf, path, &role, &identity));
		if (host->banner ? streq(host->banner, identity.banner ?: "")
		                 : streq(host->release, identity.release ?: ""))
			return NULL;
	}
	return error_hint(
		error_new("it is another build, %s", elf_build_id(elf) ?: "without an id"),
		"if the kernel was upgraded since boot, add the package of the old one");
}

static struct error *take_if_better(struct search *search, const char *path)
{
	CLEANUP(elf_file_close) struct elf_file file = { 0 };
	struct running_files *files = search->files;

	TRY(open_kernel_or_module(path, &file));
	TRY(check_build(&files->host, file.elf, path));

	bool has_dwarf = elf_has_section(file.elf, ".debug_info");
	bool has_code = elf_has_section(file.elf, ".text");
	if (has_dwarf > search->has_dwarf || has_code > search->has_code)
		vec_push_in(files->arena, &files->paths, path);
	search->has_dwarf |= has_dwarf;
	search->has_code |= has_code;
	files->has_debug_package |= starts_with(path, DEBUG_ROOT);
	return NULL;
}

static void try_file(struct search *search, const char *path)
{
	if (search->has_code || is_denied(search, path, R_OK) ||
	    !is_first_visit(&search->seen, search->files->arena, path))
		return;

	struct error *error = error_wrap(take_if_better(search, path), "%s", path);
	if (!search->mismatch && strstr(path, search->files->host.release))
		search->mismatch = error;
	else
		error_free(error);
}

static void try_place(struct search *search, const struct kernel_place *place)
{
	struct arena *arena = search->files->arena;
	const char *folder = expand(search->files, place->folder);
	const char *name = expand(search->files, place->name);
	struct dirent **entries = NULL;

	if (!strchr(place->name, '*')) {
		if (!is_denied(search, folder, X_OK))
			try_file(search, arena_concat(arena, folder, "/", name));
		return;
	}

	int count = is_denied(search, folder, R_OK | X_OK)
	                    ? 0
	                    : scandir(folder, &entries, NULL, alphasort);
	for (int i = 0; i < count; i++) {
		if (glob_matches(name, entries[i]->d_name))
			try_file(search, arena_concat(arena, folder, "/", entries[i]->d_name));
		free(entries[i]);
	}
	free(entries);
}

struct error *find_running_kernel(struct running_files *files)
{
	CLEANUP(search_free) struct search search = { .files = files };

	for (size_t i = 0; i < ARRAY_SIZE(kernel_places) && !search.has_code; i++)
		try_place(&search, &kernel_places[i]);
	if (search.has_code || search.has_dwarf)
		return NULL;

	/* The EFI partition is often closed to users, which is no cause if /boot had the file. */
	bool is_mismatch =
		search.mismatch && (!search.denial || strstr(search.denial->message, "/EFI/"));
	struct error *cause = is_mismatch ? TAKE(search.mismatch) : TAKE(search.denial);
	if (!cause)
		cause = error_hint(
			error_new("none is in /boot, /usr/lib/modules or /usr/lib/debug"),
			"add its vmlinuz, its vmlinux or its package");
	return error_wrap(cause, "no file of this host's build of %s was found",
	                  files->host.release);
}

/* Up to ".ko", with '_' for '-', as the kernel spells it. */
static const char *module_name(struct arena *arena, const char *text)
{
	const char *end = strstr(text, ".ko") ?: text + strlen(text);

	return dashes_to_underscores(arena_strndup(arena, text, (size_t)(end - text)));
}

static bool is_named(struct arena *arena, string_vec names, const char *name)
{
	vec_for_each(wanted, &names)
		if (glob_matches(module_name(arena, *wanted), name))
			return true;
	return false;
}

static void try_module(struct running_files *files, struct module_filter filter, const char *path)
{
	struct arena *arena = files->arena;
	const char *name = module_name(arena, last_component(path));
	const char *loaded = loaded_module_build_id(arena, name), *found = NULL;

	if (!filter.all && !(filter.loaded && loaded) && !is_named(arena, filter.names, name))
		return;
	/* If it cannot be read, indexing it will say why. */
	if (loaded)
		error_free(ingest_build_id(path, arena, &found));
	if (found && !streq(found, loaded))
		vec_push_in(arena, &files->notes,
		            arena_printf(arena, "%s: left out, as another build of %s is loaded",
		                         path, name));
	else
		vec_push_in(arena, &files->paths, path);
}

static void note_walk_failure(void *context, const char *shown, struct error *error)
{
	struct running_files *files = context;

	vec_push_in(files->arena, &files->notes,
	            arena_concat(files->arena, shown, ": ", error->message));
	error_free(error);
}

static int compare_shown(const void *a, const void *b)
{
	return strcmp(((const struct found_file *)a)->shown, ((const struct found_file *)b)->shown);
}

void find_running_modules(struct running_files *files, struct module_filter filter)
{
	CLEANUP(string_map_free) struct string_map seen = { 0 };
	found_file_vec found = { 0 };
	string_vec folders = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(shipped_modules); i++)
		vec_push_in(files->arena, &folders, expand(files, shipped_modules[i]));
	for (size_t i = 0; files->has_debug_package && i < ARRAY_SIZE(debug_modules); i++)
		vec_push_in(files->arena, &folders, expand(files, debug_modules[i]));
	vec_for_each(folder, &folders)
		if (is_first_visit(&seen, files->arena, *folder))
			walk_path(*folder, files->arena, &found, note_walk_failure, files);
	vec_sort(&found, compare_shown);
	vec_for_each(file, &found)
		if (is_module_file_name(file->shown))
			try_module(files, filter, file->shown);
}
