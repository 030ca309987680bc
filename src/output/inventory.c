#include "output/inventory.h"

#include "base/str.h"
#include "base/string_list.h"
#include "output/json.h"

enum {
	TABLE_WIDTH = 100,
	MAX_NAME_WIDTH = 30,
	SHOWN_DIGITS = 12, /* of a build-id; enough for -k and -m */
	MIN_PATH_WIDTH = 16,
};

static const char *const state_names[] = {
	[ITEM_CURRENT] = "current",
	[ITEM_SUPERSEDED] = "superseded",
	[ITEM_SHADOWED] = "shadowed",
	[ITEM_AMBIGUOUS] = "ambiguous",
};

static const char *const part_names[PART_COUNT] = {
	[PART_SYMBOLS] = "symbols",   [PART_DWARF] = "dwarf",
	[PART_CODE] = "code",         [PART_MODULE_INFO] = "modinfo",
	[PART_FEATURES] = "features", [PART_TYPES] = "types",
	[PART_BTF] = "btf",
};

static bool is_kernel(const struct item *item)
{
	return item->image->identity.kind == IMAGE_KERNEL;
}

static string_vec cached_parts(const struct item *item, struct arena *arena)
{
	const uint8_t *ranks = item->image->identity.ranks;
	string_vec parts = { 0 };

	for (enum part part = 0; part < PART_COUNT; part++) {
		bool has_it = part == PART_BTF ? identity_has(&item->image->identity, FACT_BTF)
		                               : ranks[part];

		/* "dwarf" stands for the types and the BTF too. */
		if (has_it && !((part == PART_TYPES || part == PART_BTF) && ranks[PART_DWARF]))
			vec_push_in(arena, &parts, part_names[part]);
	}
	return parts;
}

static void print_field(struct buffer *out, const char *value, char separator)
{
	append_printable(out, value);
	buffer_put_u8(out, (uint8_t)separator);
}

static void append_parts(struct buffer *out, const struct item *item, struct arena *arena)
{
	string_vec parts = cached_parts(item, arena);

	vec_for_each(part, &parts)
		buffer_printf(out, "%s%s", part == parts.items ? "" : ",", *part);
}

static void print_row(struct buffer *out, const struct item *item, struct arena *arena)
{
	const struct identity *identity = &item->image->identity;
	string_vec paths = cached_image_paths(item->image, arena);

	print_field(out, release_string(identity->release), '\t');
	print_field(out, identity->arch, '\t');
	print_field(out, identity->name, '\t');
	print_field(out, identity->build_id, '\t');
	append_parts(out, item, arena);
	buffer_printf(out, "\t%s\t", state_names[item->state]);
	print_field(out, paths.count ? paths.items[0] : "", '\n');
}

static bool is_module_of_cached_kernel(const struct item *item)
{
	return !is_kernel(item) && item->owners.count && item->owners.items[0]->kernel &&
	       !item->is_unbound;
}

static void print_module_count(struct buffer *out, const struct inventory *inventory,
                               const struct item *kernel)
{
	size_t count = 0;

	vec_for_each(item, &inventory->items)
		count += is_module_of_cached_kernel(item) &&
		         item_belongs_to(item, kernel->owners.items[0]);
	if (count)
		buffer_printf(out, "  and %zu module%s\n", count, plural(count));
}

void print_inventory(struct buffer *out, struct inventory *inventory)
{
	vec_for_each(item, &inventory->items)
		if (item->chosen)
			print_row(out, item, &inventory->arena);
}

/* A text that is too wide loses its start. */
static void append_end(struct buffer *out, const char *text, size_t width)
{
	CLEANUP(buffer_free) struct buffer whole = { 0 };

	append_printable(&whole, text);

	const char *shown = buffer_string(&whole);
	if (whole.size > width) {
		buffer_append_string(out, "...");
		shown += whole.size - width + strlen("...");
		while ((*shown & 0xc0) == 0x80) /* within a character of UTF-8 */
			shown++;
	}
	buffer_append_string(out, shown);
}

static void print_table_row(struct buffer *out, const struct item *item, size_t name_width,
                            struct arena *arena)
{
	const struct identity *identity = &item->image->identity;
	string_vec paths = cached_image_paths(item->image, arena);
	size_t start = out->size;

	buffer_append_string(out, "  ");
	append_end(out, identity->name, name_width);
	buffer_printf(out, "%*s%.*s  ", (int)(start + name_width + 4 - out->size), "", SHOWN_DIGITS,
	              identity->build_id);
	append_parts(out, item, arena);
	if (item->state != ITEM_CURRENT)
		buffer_printf(out, "  %s", state_names[item->state]);

	size_t used = out->size - start + 2;
	if (paths.count && used + MIN_PATH_WIDTH <= TABLE_WIDTH) {
		buffer_append_string(out, "  ");
		append_end(out, paths.items[0], TABLE_WIDTH - used);
	}
	buffer_put_u8(out, '\n');
}

static bool has_table_row(const struct item *item, bool count_modules)
{
	return item->chosen && !(count_modules && is_module_of_cached_kernel(item));
}

void print_inventory_table(struct buffer *out, struct inventory *inventory, bool count_modules)
{
	const struct identity *previous = NULL;
	size_t name_width = strlen("vmlinux");

	vec_for_each(item, &inventory->items)
		if (has_table_row(item, count_modules))
			name_width = MAX(name_width,
			                 strnlen(item->image->identity.name, MAX_NAME_WIDTH));
	vec_for_each(item, &inventory->items) {
		const struct identity *identity = &item->image->identity;

		if (!has_table_row(item, count_modules))
			continue;
		if (!previous || compare_releases(previous->release, identity->release) ||
		    !streq(previous->arch, identity->arch)) {
			append_end(out, release_string(identity->release),
			           TABLE_WIDTH - 1 - strlen(identity->arch));
			buffer_printf(out, " %s\n", identity->arch);
		}
		previous = identity;
		print_table_row(out, item, name_width, &inventory->arena);
		if (count_modules && is_kernel(item) && item->owners.count)
			print_module_count(out, inventory, item);
	}
}

/* A kernel's release if that is enough to select it, else its build-id. */
static const char *kernel_selector(const struct item *item)
{
	const struct identity *identity = &item->image->identity;
	bool is_unique = item->state == ITEM_CURRENT && item->owners.count &&
	                 item->owners.items[0]->peers.count == 1;

	return identity->release && is_unique ? identity->release : identity->build_id;
}

void print_inventory_names(struct buffer *out, struct inventory *inventory, bool modules)
{
	string_vec names = { 0 };

	vec_for_each(item, &inventory->items)
		if (item->chosen && is_kernel(item) != modules)
			vec_push_in(&inventory->arena, &names,
			            modules ? item->image->identity.name : kernel_selector(item));
	sort_unique_strings(&names);
	vec_for_each(name, &names)
		print_field(out, *name, '\n');
}

static json_t *json_item(const struct item *item)
{
	const struct identity *identity = &item->image->identity;

	return json_pack("{s:s, s:o, s:o, s:o, s:o}", "kind", is_kernel(item) ? "kernel" : "module",
	                 "name", json_safe_string(identity->name), "release",
	                 json_safe_string(identity->release), "arch",
	                 json_safe_string(identity->arch), "build_id",
	                 json_safe_string(identity->build_id));
}

static json_t *json_item_details(const struct item *item, struct arena *arena)
{
	const struct cached_image *image = item->image;
	string_vec paths = cached_image_paths(image, arena), parts = cached_parts(item, arena);
	string_vec kernels = { 0 };
	json_t *object = json_item(item);

	json_object_update_new(
		object, json_pack("{s:s, s:o, s:o, s:o, s:I, s:I, s:I}", "state",
	                          state_names[item->state], is_kernel(item) ? "banner" : "vermagic",
	                          json_safe_string(image->identity.banner), "parts",
	                          json_string_array(&parts), "paths", json_string_array(&paths),
	                          "symbols", (json_int_t)image->symbol_count, "functions",
	                          (json_int_t)image->function_count, "inline_instances",
	                          (json_int_t)image->inline_count));
	if (is_kernel(item))
		return object;
	vec_for_each(owner, &item->owners)
		if ((*owner)->kernel && !item->is_unbound)
			vec_push_in(arena, &kernels, (*owner)->kernel->identity.build_id);
	json_set(object, "kernels", json_string_array(&kernels));
	return object;
}

void print_inventory_json(struct buffer *out, struct inventory *inventory)
{
	struct json_stream stream = { .out = out };

	json_open_object(&stream, NULL, NULL);
	for (enum image_kind kind = IMAGE_KERNEL; kind <= IMAGE_MODULE; kind++) {
		json_open_array(&stream, kind == IMAGE_KERNEL ? "kernels" : "modules");
		vec_for_each(item, &inventory->items)
			if (item->chosen && item->image->identity.kind == kind)
				json_put(&stream, NULL, json_item_details(item, &inventory->arena));
		json_close(&stream);
	}
	json_close(&stream);
}

static size_t count_chosen(const struct inventory *inventory, enum image_kind kind)
{
	size_t count = 0;

	vec_for_each(item, &inventory->items)
		count += item->chosen && item->image->identity.kind == kind;
	return count;
}

static void print_totals(struct buffer *out, const char *before, size_t kernels, size_t modules,
                         const char *after)
{
	buffer_printf(out, "%s %zu kernel%s and %zu module%s%s\n", before, kernels, plural(kernels),
	              modules, plural(modules), after);
}

static void print_chosen_json(struct buffer *out, const struct inventory *inventory,
                              const char *key)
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

static bool is_module_of_any(const struct item *item, build_vec builds)
{
	vec_for_each(build, &builds)
		if (!is_kernel(item) && item_belongs_to(item, build))
			return true;
	return false;
}

void print_removed(struct buffer *out, const struct inventory *inventory, build_vec whole,
                   bool is_dry_run)
{
	const char *verb = is_dry_run ? "would remove" : "removed";
	size_t kernels = count_chosen(inventory, IMAGE_KERNEL);
	size_t modules = count_chosen(inventory, IMAGE_MODULE);

	vec_for_each(item, &inventory->items) {
		const struct identity *identity = &item->image->identity;

		if (!item->chosen || is_module_of_any(item, whole))
			continue;
		print_field(out, verb, ' ');
		print_field(out, release_string(identity->release), ' ');
		print_field(out, identity->name, ' ');
		print_field(out, identity->build_id, '\n');
	}
	if (kernels + modules)
		print_totals(out, verb, kernels, modules, " in all");
}

void print_removed_json(struct buffer *out, const struct inventory *inventory)
{
	print_chosen_json(out, inventory, "removed");
}

void print_exported(struct buffer *out, const struct inventory *inventory)
{
	print_totals(out, "exported", count_chosen(inventory, IMAGE_KERNEL),
	             count_chosen(inventory, IMAGE_MODULE), "");
}

void print_exported_json(struct buffer *out, const struct inventory *inventory)
{
	print_chosen_json(out, inventory, "exported");
}

void print_verification(struct buffer *out, const struct verification *result)
{
	if (!result->problems.count)
		print_totals(out, "ok:", result->kernels, result->modules, "");
}

void print_verification_json(struct buffer *out, const struct verification *result)
{
	json_append(out,
	            json_pack("{s:b, s:I, s:I, s:o}", "ok", !result->problems.count, "kernels",
	                      (json_int_t)result->kernels, "modules", (json_int_t)result->modules,
	                      "problems", json_string_array(&result->problems)));
}
