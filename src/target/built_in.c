#include "target/built_in.h"

#include "base/str.h"

static bool has_symbol(struct image *kernel, const char *prefix, const char *module,
                       const char *suffix)
{
	const char *start = arena_concat(target_arena(kernel->target), prefix, module, suffix);

	return target_symbols(kernel->target, kernel, MATCH_PREFIX, start).count;
}

/*
 * Since 5.12, the symbol of an initcall has its KBUILD_MODNAME. Before that it has only the name of
 * the function, which is MODULE_init or init_MODULE_fs by custom.
 */
static bool is_built_in(struct image *kernel, const char *module)
{
	if (has_symbol(kernel, "__initcall__kmod_", module, "__"))
		return true;
	return has_symbol(kernel, "__initcall_", module, "_init") ||
	       has_symbol(kernel, "__initcall_init_", module, "_");
}

struct error *built_in_error(struct target *target, const char *module)
{
	struct image *kernel = target_kernel(target);

	if (!kernel || !is_built_in(kernel, module))
		return NULL;
	return error_hint(
		error_new("no module '%s' in %s: it is built in", module, target_release(target)),
		"its functions are in vmlinux: leave out the module's name");
}
