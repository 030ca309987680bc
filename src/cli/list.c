/* dbgidx list: what is cached. */
#include <unistd.h>

#include "base/str.h"
#include "cli/commands.h"
#include "cli/inventory_selection.h"
#include "output/inventory.h"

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
	                  "print only the names that -k takes (-m, with --modules)", 0 },
			{ 0 },
		},
	.parser = parse_option,
	.args_doc = "[KERNEL...]",
	.doc = "List the cached kernels and modules.\n\n"
	       "Examples:\n"
	       "  dbgidx list\n"
	       "  dbgidx list -k 6.12 --modules\v"
	       "A row has, separated by tabs: release, architecture, name (vmlinux for a "
	       "kernel), build-id, parts, state and a path. A terminal gets a shorter table, in "
	       "which a kernel's modules are only counted unless there is a selection.",
	.children = selection_children,
};

static bool is_kernel(const struct item *item)
{
	return item->image->identity.kind == IMAGE_KERNEL;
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
		print_inventory_json(out, &inventory);
	else if (options->names)
		print_inventory_names(out, &inventory, options->modules);
	else if (isatty(STDOUT_FILENO))
		print_inventory_table(out, &inventory, lists_everything(options));
	else
		print_inventory(out, &inventory);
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
