/* dbgidx rm: remove kernels and modules, and free their space. */
#include <unistd.h>

#include "cli/commands.h"
#include "cli/inventory_selection.h"
#include "output/inventory.h"

enum {
	OPTION_SUPERSEDED = 0x100
};

struct rm_options {
	struct selection selection;
	bool superseded;
	bool dry_run;
};

/* A name that selects nothing is reported, and the rest is still removed. */
struct removal {
	struct inventory inventory;
	build_vec builds;
	enum exit_status status;
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct rm_options *options = state->input;

	(void)value;
	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = &options->selection;
	else if (key == OPTION_SUPERSEDED)
		options->superseded = true;
	else if (key == 'n')
		options->dry_run = true;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp rm_argp = {
	.options =
		(const struct argp_option[]){
			{ "superseded", OPTION_SUPERSEDED, NULL, 0,
	                  "remove every build that a rebuilt file has replaced", 0 },
			{ "dry-run", 'n', NULL, 0, "only say what would be removed", 0 },
			{ 0 },
		},
	.parser = parse_option,
	.args_doc = "[KERNEL|MODULE...]",
	.doc = "Remove kernels or modules from the cache, and free their space.\n\n"
	       "Examples:\n"
	       "  dbgidx rm '6.1.*'\n"
	       "  dbgidx rm -k 6.12 -m e1000e\v"
	       "Removing a kernel also removes the modules that no other kernel has. With -m, "
	       "only those modules are removed, from the kernels that -k selects. A name also "
	       "removes the superseded builds of that name; a build-id or a path removes one "
	       "build.",
	.children = selection_children,
};

static bool names_a_module(struct inventory *inventory, const char *name)
{
	struct arena *arena = &inventory->arena;

	return cached_modules_named(inventory->cache, arena, module_name_of(arena, name)).count ||
	       cached_images_by_digits(inventory->cache, arena, IMAGE_MODULE, name).count;
}

static struct error *choose_operand(struct removal *removal, const char *typed)
{
	struct inventory *inventory = &removal->inventory;
	const char *name;

	TRY(cached_name(inventory, typed, IMAGE_KERNEL, &name));

	struct error *error = inventory_find_builds(inventory, name, &removal->builds);
	if (error && error->kind == ERROR_INPUT && names_a_module(inventory, name)) {
		error_free(error);
		error = inventory_choose_module(inventory, (build_vec){ 0 }, name);
	}
	return name == typed ? error : error_wrap(error, "%s", typed);
}

static void choose_superseded(struct removal *removal)
{
	struct inventory *inventory = &removal->inventory;

	vec_for_each(build, &inventory->builds)
		if (build->superseded)
			vec_push_in(&inventory->arena, &removal->builds, *build);
	vec_for_each(item, &inventory->items)
		item->chosen |= item->state == ITEM_SUPERSEDED;
}

static struct error *choose_items(struct removal *removal, const struct rm_options *options,
                                  string_vec operands)
{
	const struct selection *selection = &options->selection;
	struct inventory *inventory = &removal->inventory;
	build_vec builds = { 0 };

	TRY(selected_builds(inventory, selection, &builds));
	vec_for_each(module, &selection->modules)
		report_into(&removal->status, choose_module(inventory, builds, *module));
	if (!selection->modules.count) {
		removal->builds = builds;
		vec_for_each(item, &inventory->items)
			item->chosen = selection->all_kernels;
	}
	vec_for_each(operand, &operands)
		report_into(&removal->status, choose_operand(removal, *operand));
	if (options->superseded)
		choose_superseded(removal);
	inventory_choose_builds(inventory, removal->builds, false);
	return NULL;
}

static struct error *remove_items(struct removal *removal, const struct common_options *common,
                                  const struct rm_options *options)
{
	CLEANUP(cache_close_p) struct cache *cache = NULL;
	CLEANUP(buffer_free) struct buffer out = { 0 };
	bool writes = !options->dry_run && access(common->cache, F_OK) == 0;

	TRY(cache_open(common->cache, writes ? CACHE_WRITE : CACHE_READ, &cache));
	TRY(inventory_take(&removal->inventory, cache, writes));
	TRY(choose_items(removal, options, common->operands));
	if (writes && removal->status != EXIT_UNUSABLE)
		inventory_remove_chosen(&removal->inventory);
	TRY(inventory_finish(&removal->inventory));
	if (removal->status == EXIT_UNUSABLE)
		return NULL;
	if (common->json)
		print_removed_json(&out, &removal->inventory);
	else
		print_removed(&out, &removal->inventory, removal->builds, options->dry_run);
	write_output(&out);
	return NULL;
}

static void check_usage(const struct rm_options *options, string_vec operands)
{
	const struct selection *selection = &options->selection;
	bool has_kernels = selection->kernels.count || selection->all_kernels;
	bool has_names = has_kernels || selection->modules.count || operands.count;

	if (!has_names && !options->superseded)
		usage_error("name the kernels or modules to remove");
	if (has_names && options->superseded)
		usage_error("--superseded works on the whole cache, and takes no names");
	/* `rm -k 6.12 e1000e` must not remove the kernel. */
	if (has_kernels && operands.count)
		usage_error("with -k, name modules with -m, and further kernels with -k");
}

static enum exit_status run_rm(int argc, char **argv)
{
	CLEANUP(common_options_free) struct common_options common = { 0 };
	struct rm_options options = { 0 };
	struct removal removal = { 0 };

	parse_command(&rm_argp, argc, argv, &options, &common);
	check_usage(&options, common.operands);
	report_into(&removal.status, remove_items(&removal, &common, &options));
	inventory_free(&removal.inventory);
	selection_free(&options.selection);
	return removal.status;
}

const struct command rm_command = { "rm", "remove kernels or modules from the cache", run_rm };
