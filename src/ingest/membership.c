/*
 * Binds modules to the kernel that they were added with, which keeps two builds of one release
 * apart.
 */
#include "base/str.h"
#include "index/index.h"
#include "ingest/interrupt.h"
#include "ingest/state.h"

typedef VEC(const struct build_state *) build_state_vec;
typedef VEC(struct module_binding) binding_vec;

/* A separate debug file does not record its release. */
static bool could_load(const struct identity *kernel, const struct identity *module)
{
	return streq(kernel->arch, module->arch) &&
	       (!kernel->release || !module->release || streq(kernel->release, module->release));
}

/* How many folders and packages two paths have in common. */
static size_t shared_depth(const char *a, const char *b)
{
	size_t depth = 0;

	for (; *a && *a == *b; a++, b++)
		depth += *a == '/' || *a == '!';
	return depth;
}

/* Of the kernels that could load a module, the one nearest to its file; NULL if several are. */
static const struct build_state *nearest_kernel(const build_state_vec *kernels,
                                                const struct build_state *module, const char *path)
{
	const struct build_state *nearest = NULL;
	size_t best = 0;

	vec_for_each(kernel, kernels) {
		size_t closeness = 1;

		if (!could_load(&(*kernel)->identity, &module->identity))
			continue;
		vec_for_each(kernel_path, &(*kernel)->paths)
			closeness = MAX(closeness, 1 + shared_depth(*kernel_path, path));
		/* A build tree may hold a bzImage that is older than its vmlinux. */
		closeness = 2 * closeness +
		            ((*kernel)->identity.ranks[PART_SYMBOLS] > SYMBOLS_OF_KALLSYMS);
		if (closeness >= best)
			nearest = closeness > best ? *kernel : NULL;
		best = MAX(best, closeness);
	}
	return nearest;
}

static struct error *wrong_kernel(const struct identity *kernel, const struct identity *module)
{
	return error_new("built for %s (%s), but -k names %s (%s)",
	                 module->release ?: "some release", module->arch,
	                 kernel->release ?: kernel->build_id, kernel->arch);
}

/* False if the module was bound to no kernel. */
static bool choose_kernels(const build_state_vec *kernels, const struct build_state *module,
                           binding_vec *bindings)
{
	size_t before = bindings->count;

	vec_for_each(path, &module->paths) {
		const struct build_state *kernel = nearest_kernel(kernels, module, *path);

		if (kernel)
			vec_push(bindings, (struct module_binding){ kernel->identity.build_id,
			                                            module->identity.build_id });
	}
	return bindings->count > before;
}

static const char *first_path(const struct build_state *build)
{
	const char *first = build->paths.items[0];

	vec_for_each(path, &build->paths)
		if (strcmp(*path, first) < 0)
			first = *path;
	return first;
}

struct error *bind_modules(struct ingest_state *state, const struct build_state *chosen)
{
	AUTO_VEC build_state_vec kernels = { 0 };
	AUTO_VEC build_state_vec unbound = { 0 };
	AUTO_VEC binding_vec bindings = { 0 };

	vec_for_each(build, &state->builds)
		if (chosen ? *build == chosen
		           : (*build)->identity.kind == IMAGE_KERNEL && (*build)->outcome)
			vec_push(&kernels, *build);
	vec_for_each(build, &state->builds)
		if ((*build)->identity.kind == IMAGE_MODULE && (*build)->paths.count &&
		    !choose_kernels(&kernels, *build, &bindings))
			vec_push(&unbound, *build);

	interrupts_hold();
	struct error *error =
		bindings.count ? cache_bind_modules(state->cache, bindings.items, bindings.count)
			       : NULL;
	interrupts_release();
	TRY(error);

	vec_for_each(module, &unbound)
		record_failure(state, first_path(*module),
		               chosen ? wrong_kernel(&chosen->identity, &(*module)->identity)
		                      : cache_check_membership(state->cache,
		                                               (*module)->identity.build_id));
	return NULL;
}
