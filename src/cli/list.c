/* dbgidx list: what is cached. */
#include <unistd.h>

#include "base/str.h"
#include "base/string_list.h"
#include "cli/choice.h"
#include "cli/commands.h"
#include "output/json.h"

enum {
	OPTION_KERNELS = 0x100,
	OPTION_MODULES,
	OPTION_NAMES
};

struct list_options {
	struct selection selection;
	bool kernels;
	bool modules;
	bool names;
};

static const char *const state_names[] = {
	[ITEM_CURRENT] = "current",
	[ITEM_SUPERSEDED] = "superseded",
	[ITEM_SHADOWED] = "shadowed",
	[ITEM_AMBIGUOUS] = "ambiguous",
};

static const char *const part_names[PART_COUNT] = {
	[PART_SYMBOLS] = "symbols",     [PART_DWARF] = "dwarf",       [PART_CODE] = "code",
	[PART_MODULE_INFO] = "modinfo", [PART_FEATURES] = "features",
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct list_options *options = state->input;

	(void)value;
	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = &options->selection;
	else if (key == OPTION_KERNELS)
		options->kernels = true;
	else if (key == OPTION_MODULES)
		options->modules = true;
	else if (key == OPTION_NAMES)
		options->names = true;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp list_argp = {
	.options =
		(const struct argp_option[]){
			{ "kernels", OPTION_KERNELS, NULL, 0, "list kernels only", 0 },
			{ "modules", OPTION_MODULES, NULL, 0, "list modules only", 0 },
			{ "names", OPTION_NAMES, NULL, 0,
	                  "print just the words that -k (or with --modules, -m) takes", 0 },
			{ 0 },
		},
	.parser = parse_option,
	.args_doc = "[KERNEL...]",
	.doc = "List the cached kernels and modules.\v"
	       "A row has, separated by tabs: release, architecture, name (vmlinux for a kernel), "
	       "build-id, parts, state and a path. On a terminal, and without a selection, a "
	       "kernel's "
	       "modules are only counted.\n\n"
	       "Example:\n"
	       "  dbgidx list -k 6.12 --modules",
	.children = (const struct argp_child[]){ { .argp = &selection_argp }, { 0 } },
};

static bool is_kernel(const struct item *item)
{
	return item->entry->identity.kind == IMAGE_KERNEL;
}

static struct error *choose_items(struct inventory *inventory, const struct list_options *options)
{
	const string_vec *modules = &options->selection.modules;
	build_vec builds = { 0 };
	bool kernels_too = !modules->count;

	TRY(selected_builds(inventory, &options->selection, &builds));
	vec_for_each(name, modules) {
		if (streq(*name, "vmlinux"))
			kernels_too = true;
		else
			TRY(choose_module(inventory, builds.count ? builds : inventory->builds,
			                  *name));
	}
	vec_for_each(item, &inventory->items) {
		bool selected = !builds.count;
		vec_for_each(build, &builds)
			selected |= item_belongs_to(item, build);
		item->chosen |= selected && (is_kernel(item) ? kernels_too : !modules->count);
		if (options->kernels != options->modules)
			item->chosen &= is_kernel(item) == options->kernels;
	}
	return NULL;
}

static void append_field(struct buffer *out, const char *text, char end)
{
	append_printable(out, text);
	buffer_put_u8(out, (uint8_t)end);
}

static void append_row(struct buffer *out, const struct item *item, struct arena *arena)
{
	const struct identity *identity = &item->entry->identity;
	string_vec paths = entry_paths(item->entry, arena);
	const char *separator = "";

	append_field(out, release_string(identity->release), '\t');
	append_field(out, identity->arch, '\t');
	append_field(out, identity->name, '\t');
	append_field(out, identity->build_id, '\t');
	for (enum part part = 0; part < PART_COUNT; part++) {
		if (identity->ranks[part]) {
			buffer_printf(out, "%s%s", separator, part_names[part]);
			separator = ",";
		}
	}
	buffer_printf(out, "\t%s\t", state_names[item->state]);
	append_field(out, paths.count ? paths.items[0] : "", '\n');
}

static bool has_cached_kernel(const struct item *item)
{
	return item->owners.count && item->owners.items[0]->kernel && !item->unsettled;
}

static void append_module_count(struct buffer *out, const struct inventory *inventory,
                                const struct item *kernel)
{
	size_t count = 0;

	vec_for_each(item, &inventory->items)
		count += !is_kernel(item) && has_cached_kernel(item) &&
		         item_belongs_to(item, kernel->owners.items[0]);
	if (count)
		buffer_printf(out, "  and %zu module%s\n", count, plural(count));
}

static void append_rows(struct buffer *out, struct inventory *inventory, bool fold_modules)
{
	vec_for_each(item, &inventory->items) {
		if (!item->chosen || (fold_modules && !is_kernel(item) && has_cached_kernel(item)))
			continue;
		append_row(out, item, &inventory->arena);
		if (fold_modules && is_kernel(item) && item->owners.count)
			append_module_count(out, inventory, item);
	}
}

/* A kernel's release, where that selects it; else its build-id. */
static const char *kernel_word(const struct item *item)
{
	const struct identity *identity = &item->entry->identity;
	bool is_unique = item->state == ITEM_CURRENT && item->owners.count &&
	                 item->owners.items[0]->peers.count == 1;

	return identity->release && is_unique ? identity->release : identity->build_id;
}

static void append_names(struct buffer *out, struct inventory *inventory, bool modules)
{
	string_vec names = { 0 };

	vec_for_each(item, &inventory->items)
		if (item->chosen && is_kernel(item) != modules)
			vec_push_in(&inventory->arena, &names,
			            modules ? item->entry->identity.name : kernel_word(item));
	sort_unique_strings(&names);
	vec_for_each(name, &names)
		append_field(out, *name, '\n');
}

static json_t *json_details(const struct item *item, struct arena *arena)
{
	const struct entry *entry = item->entry;
	string_vec paths = entry_paths(entry, arena), parts = { 0 }, kernels = { 0 };
	json_t *object = json_item(item);

	for (enum part part = 0; part < PART_COUNT; part++)
		if (entry->identity.ranks[part])
			vec_push_in(arena, &parts, part_names[part]);
	json_object_update_new(
		object, json_pack("{s:s, s:o, s:o, s:o, s:I, s:I, s:I}", "state",
	                          state_names[item->state], is_kernel(item) ? "banner" : "vermagic",
	                          json_safe_string(entry->identity.banner), "parts",
	                          json_string_array(&parts), "paths", json_string_array(&paths),
	                          "symbols", (json_int_t)entry->symbol_count, "functions",
	                          (json_int_t)entry->function_count, "inline_instances",
	                          (json_int_t)entry->inline_count));
	if (is_kernel(item))
		return object;
	vec_for_each(owner, &item->owners)
		if ((*owner)->kernel && !item->unsettled)
			vec_push_in(arena, &kernels, (*owner)->kernel->identity.build_id);
	json_object_set_new(object, "kernels", json_string_array(&kernels));
	return object;
}

static void append_json(struct buffer *out, struct inventory *inventory)
{
	struct json_stream stream = { .out = out };

	json_open_object(&stream, NULL, NULL);
	for (enum image_kind kind = IMAGE_KERNEL; kind <= IMAGE_MODULE; kind++) {
		json_open_array(&stream, kind == IMAGE_KERNEL ? "kernels" : "modules");
		vec_for_each(item, &inventory->items)
			if (item->chosen && item->entry->identity.kind == kind)
				json_put(&stream, NULL, json_details(item, &inventory->arena));
		json_close(&stream);
	}
	json_close(&stream);
}

static bool lists_everything(const struct list_options *options)
{
	const struct selection *selection = &options->selection;

	return !options->modules && !selection->kernels.count && !selection->modules.count &&
	       !selection->all_kernels;
}

static struct error *list(const struct common_options *common, const struct list_options *options,
                          struct buffer *out)
{
	CLEANUP(cache_close_p) struct cache *cache = NULL;
	CLEANUP(inventory_free) struct inventory inventory = { 0 };

	TRY(cache_open(common->cache, CACHE_READ, &cache));
	TRY(inventory_take(&inventory, cache, false));
	TRY(choose_items(&inventory, options));
	if (common->json)
		append_json(out, &inventory);
	else if (options->names)
		append_names(out, &inventory, options->modules);
	else
		append_rows(out, &inventory, lists_everything(options) && isatty(STDOUT_FILENO));
	if (!inventory.items.count && !common->json && !options->names)
		note("%s holds nothing; index a kernel with 'dbgidx add PATH'", common->cache);
	return inventory_finish(&inventory);
}

static enum exit_status run_list(int argc, char **argv)
{
	CLEANUP(common_options_free) struct common_options common = { 0 };
	CLEANUP(buffer_free) struct buffer out = { 0 };
	struct list_options options = { 0 };

	parse_command(&list_argp, argc, argv, &options, &common);
	vec_for_each(operand, &common.operands)
		vec_push(&options.selection.kernels, *operand);

	struct error *error = list(&common, &options, &out);
	selection_free(&options.selection);
	if (!error)
		write_output(&out);
	return report(error);
}

const struct command list_command = { "list", "show the cached kernels and modules", run_list };
