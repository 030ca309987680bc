#include "cli/selection.h"

#include "base/file_name.h"
#include "base/memory.h"
#include "base/str.h"
#include "input/host.h"
#include "query/search_scope.h"

enum {
	OPTION_ALL_KERNELS = 0x1100
};

static error_t parse_selection(int key, char *value, struct argp_state *state)
{
	struct selection *selection = state->input;

	if ((key == 'k' || key == 'm') && !*value)
		usage_error("-%c needs a name, a build-id or a path", key);
	if (key == 'k')
		vec_push(&selection->kernels, value);
	else if (key == 'm')
		vec_push(&selection->modules, value);
	else if (key == OPTION_ALL_KERNELS)
		selection->all_kernels = true;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option selection_options[] = {
	{ NULL, 0, NULL, 0, "Kernels and modules:", -2 },
	{ "kernel", 'k', "KERNEL", 0,
	  "a release or a prefix of one, a build-id, a path, or 'running'; a glob or a further -k "
	  "selects several",
	  0 },
	{ "module", 'm', "MODULE", 0,
	  "search only this module, by name, build-id or path; 'vmlinux' excludes all modules", 0 },
	{ "all-kernels", OPTION_ALL_KERNELS, NULL, 0, "select every cached kernel", 0 },
	{ 0 },
};

const struct argp selection_argp = { .options = selection_options, .parser = parse_selection };
const struct argp_child selection_children[] = { { .argp = &selection_argp }, { 0 } };

void select_by_operands(struct selection *selection, struct common_options *common)
{
	vec_for_each(operand, &common->operands)
		vec_push(&selection->prefixes, module_prefix(*operand, &common->arena));
}

void selection_free(struct selection *selection)
{
	vec_free(&selection->kernels);
	vec_free(&selection->modules);
	vec_free(&selection->prefixes);
	vec_free(&selection->only_functions);
}

bool names_a_file(const char *operand, enum image_kind kind)
{
	static const char *const endings[] = { ".ko", ".ko.xz", ".ko.gz", ".ko.zst" };

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (ends_with(operand, endings[i]))
			return true;
	return strchr(operand, '/') || (kind == IMAGE_KERNEL && (starts_with(operand, "vmlinux") ||
	                                                         is_boot_image_file_name(operand) ||
	                                                         ends_with(operand, ".efi")));
}

const char *running_kernel(struct arena *arena)
{
	struct host host = host_identify(arena);

	if (!host.build_id)
		note("/sys/kernel/notes has no build-id, so 'running' is matched by its release, "
		     "%s",
		     host.release);
	return host.build_id ?: host.release;
}

bool has_cached_kernel(struct cache *cache, const char *name)
{
	AUTO_FREE char *build_id = NULL;

	error_free(cache_find_kernel(cache, name, &build_id));
	return build_id;
}
