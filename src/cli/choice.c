#include "cli/choice.h"

#include <unistd.h>

#include "base/memory.h"
#include "base/str.h"
#include "ingest/ingest.h"
#include "output/json.h"

/* As `add` stored it: the part that still exists is resolved, and the rest follows as typed. */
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

/* Files are often deleted before their entries are, and a package's members never were files. */
static struct error *build_id_at(struct inventory *inventory, const char *path, const char **name)
{
	struct arena *arena = &inventory->arena;
	entry_vec entries = { 0 };

	if (access(path, F_OK) != 0)
		entries = entries_last_at(inventory->cache, arena, former_path(arena, path));
	if (!entries.count)
		return ingest_build_id(path, arena, name);
	if (entries.count > 1)
		return error_list_entries(
			error_new("%s is gone, and was one of these: give its build-id", path),
			entries);
	*name = entries.items[0]->identity.build_id;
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

struct item_counts count_chosen(const struct inventory *inventory)
{
	struct item_counts counts = { 0 };

	vec_for_each(item, &inventory->items) {
		counts.kernels += item->chosen && item->entry->identity.kind == IMAGE_KERNEL;
		counts.modules += item->chosen && item->entry->identity.kind == IMAGE_MODULE;
	}
	return counts;
}

void append_counts(struct buffer *out, struct item_counts counts)
{
	buffer_printf(out, "%zu kernel%s and %zu module%s", counts.kernels, plural(counts.kernels),
	              counts.modules, plural(counts.modules));
}

json_t *json_item(const struct item *item)
{
	const struct identity *identity = &item->entry->identity;

	return json_pack("{s:s, s:o, s:o, s:o, s:o}", "kind",
	                 identity->kind == IMAGE_KERNEL ? "kernel" : "module", "name",
	                 json_safe_string(identity->name), "release",
	                 json_safe_string(identity->release), "arch",
	                 json_safe_string(identity->arch), "build_id",
	                 json_safe_string(identity->build_id));
}

void append_chosen_json(struct buffer *out, const struct inventory *inventory, const char *key)
{
	struct json_stream stream = { .out = out };

	json_open_object(&stream, NULL, NULL);
	json_open_array(&stream, key);
	vec_for_each(item, &inventory->items)
		if (item->chosen)
			json_put(&stream, NULL, json_item(item));
	json_close(&stream);
	json_close(&stream);
}
