/* dbgidx export: copy some kernels into a new cache. */
#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/str.h"
#include "cli/commands.h"
#include "cli/inventory_selection.h"
#include "ingest/interrupt.h"
#include "output/inventory.h"
#include "store/transfer.h"

#define PARTIAL ".partial"

DEFINE_CLEANUP(DIR *, closedir)

struct export_options {
	struct selection selection;
	const char *output;
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct export_options *options = state->input;

	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = &options->selection;
	else if (key == 'o')
		options->output = value;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp export_argp = {
	.options =
		(const struct argp_option[]){
			{ "output", 'o', "FILE", 0, "the new cache, if it is not the first operand",
	                  0 },
			{ 0 },
		},
	.parser = parse_option,
	.args_doc = "FILE [KERNEL...]",
	.doc = "Copy kernels, with their modules, into a new cache.\n\n"
	       "Example:\n"
	       "  dbgidx export -k '6.12.*' fleet.db\v"
	       "Without a selection, everything is copied. With -m, only those modules go with "
	       "their kernels. FILE must not exist, and appears only when it is complete.",
	.children = selection_children,
};

/* Chooses the kernels of `builds` or, if that is empty, those of the chosen modules. */
static void choose_kernels(struct inventory *inventory, build_vec builds)
{
	if (!builds.count)
		vec_for_each(item, &inventory->items)
			vec_for_each(owner, &item->owners)
				if (item->chosen)
					vec_push_in(&inventory->arena, &builds, **owner);
	vec_for_each(item, &inventory->items)
		vec_for_each(build, &builds)
			if (item->image->identity.kind == IMAGE_KERNEL)
				item->chosen |= item_belongs_to(item, build);
}

static struct error *choose_items(struct inventory *inventory, const struct selection *selection)
{
	build_vec builds = { 0 };

	TRY(selected_builds(inventory, selection, &builds));
	if (!inventory->items.count)
		return error_new("the cache holds nothing to export");
	vec_for_each(module, &selection->modules)
		if (!streq(*module, "vmlinux"))
			TRY(choose_module(inventory, builds, *module));
		else if (!builds.count)
			builds = inventory->builds;
	if (selection->modules.count)
		choose_kernels(inventory, builds);
	else if (selection->kernels.count && !selection->all_kernels)
		inventory_choose_builds(inventory, builds, true);
	else
		vec_for_each(item, &inventory->items)
			item->chosen = true;
	return NULL;
}

static struct error *write_cache(const char *path, struct inventory *inventory)
{
	CLEANUP(cache_close_p) struct cache *copy = NULL;
	struct transfer_counts counts = { 0 };
	string_vec build_ids = { 0 };

	vec_for_each(item, &inventory->items)
		if (item->chosen)
			vec_push_in(&inventory->arena, &build_ids, item->image->identity.build_id);
	TRY(cache_open(path, CACHE_DRAFT, &copy));
	return cache_copy(copy, inventory->cache, build_ids, &counts);
}

/* Whether `name` is TARGET.PID.partial, and that process has ended. */
static bool is_abandoned(const char *name, const char *target)
{
	size_t length = strlen(target);
	char *end;

	if (!starts_with(name, target) || name[length] != '.')
		return false;

	long pid = strtol(name + length + 1, &end, 10);
	return streq(end, PARTIAL) && pid > 0 && pid <= INT32_MAX && kill((pid_t)pid, 0) != 0 &&
	       errno == ESRCH;
}

/* Removes the partial files of earlier exports to this path that were killed. */
static void remove_abandoned(const char *path)
{
	AUTO_FREE char *folder = xstrdup(path);
	CLEANUP(closedir_p) DIR *listing = opendir(dirname(folder));
	const char *slash = strrchr(path, '/');

	for (const struct dirent *entry; listing && (entry = readdir(listing));)
		if (is_abandoned(entry->d_name, slash ? slash + 1 : path))
			unlinkat(dirfd(listing), entry->d_name, 0);
}

static struct error *write_then_rename(const char *path, struct inventory *inventory)
{
	AUTO_FREE char *partial = xasprintf("%s.%d" PARTIAL, path, (int)getpid());
	AUTO_FREE char *journal = xasprintf("%s-journal", path);

	interrupts_manage();
	interrupts_discard(partial);
	remove_abandoned(path);
	unlink(partial);
	/* SQLite would replay the stale journal of a deleted file into the new one. */
	unlink(journal);

	struct error *error = write_cache(partial, inventory);
	if (!error && rename(partial, path) != 0)
		error = error_cache("%s: %s", path, strerror(errno));
	if (error)
		unlink(partial);
	interrupts_discard(NULL);
	return error;
}

/* An empty file, such as mktemp makes, may be replaced. */
static struct error *check_new(const char *path)
{
	struct stat status;

	if (lstat(path, &status) != 0 || (S_ISREG(status.st_mode) && status.st_size == 0))
		return NULL;
	return error_hint(error_usage("%s exists already", path),
	                  "remove it, or export elsewhere and merge with 'dbgidx add'");
}

static struct error *export(const struct common_options *common,
                            const struct export_options *options)
{
	CLEANUP(cache_close_p) struct cache *cache = NULL;
	CLEANUP(inventory_free) struct inventory inventory = { 0 };
	CLEANUP(buffer_free) struct buffer out = { 0 };

	TRY(check_new(options->output));
	TRY(cache_open(common->cache, CACHE_READ, &cache));
	TRY(inventory_take(&inventory, cache, false));
	TRY(choose_items(&inventory, &options->selection));
	TRY(inventory_finish(&inventory));
	TRY(write_then_rename(options->output, &inventory));
	if (common->json)
		print_exported_json(&out, &inventory);
	else
		print_exported(&out, &inventory);
	write_output(&out);
	return NULL;
}

static enum exit_status run_export(int argc, char **argv)
{
	CLEANUP(common_options_free) struct common_options common = { 0 };
	struct export_options options = { 0 };

	parse_command(&export_argp, argc, argv, &options, &common);
	vec_for_each(operand, &common.operands) {
		if (options.output)
			vec_push(&options.selection.kernels, *operand);
		else
			options.output = *operand;
	}
	if (!options.output || !*options.output)
		usage_error("name the file to write");

	enum exit_status status = report(export(&common, &options));
	selection_free(&options.selection);
	return status;
}

const struct command export_command = { "export", "copy some kernels into a new cache",
	                                run_export };
