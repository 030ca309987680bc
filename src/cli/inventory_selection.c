#include "cli/inventory_selection.h"

#include <unistd.h>

#include "base/memory.h"
#include "base/str.h"
#include "ingest/ingest.h"

/*
 * The path that `add` would have stored: the part that still exists is resolved, and the rest is
 * kept as typed.
 */
static const char *former_path(struct arena *arena, const char *typed)
{
	const char *path = typed[0] == '/' ? typed : arena_printf(arena, "./%s", typed);

	for (size_t end = strlen(path); --end;) {
		if (path[end] != '/' && path[end] != '!')
			continue;

		AUTO_FREE char *start = realpath(arena_strndup(arena, path, end), NULL);
		if (start)
			return arena_printf(arena, "%s%s", start[1] ? start : "", path + end);
	}
	return path;
}

/*
 * A path that does not exist is looked up in the cache: the file may have been deleted since it was
 * added, or be a member of a package.
 */
static struct error *build_id_at(struct inventory *inventory, const char *path, const char **name)
{
	struct arena *arena = &inventory->arena;
	cached_image_vec images = { 0 };

	if (access(path, F_OK) != 0)
		images = cached_images_last_at(inventory->cache, arena, former_path(arena, path));
	if (!images.count)
		return ingest_build_id(path, arena, name);
	if (images.count > 1)
		return error_list_images(error_new("%s no longer exists, and several builds were "
		                                   "added from it: give a build-id",
		                                   path),
		                         images);
	*name = images.items[0]->identity.build_id;
	return NULL;
}

struct error *cached_name(struct inventory *inventory, const char *typed, enum image_kind kind,
                          const char **name)
{
	*name = typed;
	if (names_a_file(typed, kind))
		return build_id_at(inventory, typed, name);
	if (kind == IMAGE_KERNEL && streq(typed, "running"))
		*name = running_kernel(&inventory->arena);
	return NULL;
}

struct error *selected_builds(struct inventory *inventory, const struct selection *selection,
                              build_vec *builds)
{
	if (selection->all_kernels)
		vec_for_each(build, &inventory->builds)
			vec_push_in(&inventory->arena, builds, *build);
	vec_for_each(typed, &selection->kernels) {
		const char *name;
		TRY(cached_name(inventory, *typed, IMAGE_KERNEL, &name));

		struct error *error = inventory_find_builds(inventory, name, builds);
		TRY(name == *typed ? error : error_wrap(error, "%s", *typed));
	}
	return NULL;
}

struct error *choose_module(struct inventory *inventory, build_vec builds, const char *typed)
{
	const char *name;

	TRY(cached_name(inventory, typed, IMAGE_MODULE, &name));

	struct error *error = inventory_choose_module(inventory, builds, name);
	return name == typed ? error : error_wrap(error, "%s", typed);
}
