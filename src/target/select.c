/* The rules of -k and -m. */
#include "base/map.h"
#include "base/str.h"
#include "target/built_in.h"
#include "target/target_state.h"

/* One -m. */
struct module_request {
	const char *text;
	const char *name;
	struct cached_image *cached; /* set if it names one build, by its path or build-id */
};
typedef VEC(struct module_request) module_request_vec;

static bool wants_kernel(const struct module_request *module)
{
	return !module->cached && streq(module->name, "vmlinux");
}

/* The cached image comes first, because it knows which kernels a module is bound to. */
static struct error *find_file(struct snapshot *snapshot, const struct wanted *file,
                               struct cached_image **cached)
{
	struct arena *arena = &snapshot->arena;
	struct cached_image *indexed =
		snapshot->scratch
			? cached_image_by_build_id(snapshot->scratch, arena, file->build_id)
			: NULL;

	*cached = cached_image_by_build_id(snapshot->cache, arena, file->build_id);
	if (*cached && indexed)
		(*cached)->identity = indexed->identity;
	if (!*cached)
		*cached = indexed;
	return *cached ? NULL : error_new("%s: build %s is not cached", file->text, file->build_id);
}

static struct error *resolve_module(struct snapshot *snapshot, const struct wanted *wanted,
                                    struct module_request *module)
{
	struct arena *arena = &snapshot->arena;

	*module =
		(struct module_request){ wanted->text, module_name_of(arena, wanted->text), NULL };
	if (wanted->build_id) {
		TRY(find_file(snapshot, wanted, &module->cached));
		if (module->cached->identity.kind != IMAGE_MODULE)
			return error_usage("%s is a kernel: name it with -k, not -m", wanted->text);
	} else {
		cached_image_vec found =
			cached_images_by_digits(snapshot->cache, arena, IMAGE_MODULE, wanted->text);
		if (!found.count ||
		    cached_modules_named(snapshot->cache, arena, module->name).count)
			return NULL;
		if (found.count > 1)
			return error_list_images(
				error_new("module '%s' is ambiguous: give more digits",
			                  wanted->text),
				found);
		module->cached = found.items[0];
	}
	module->name = module->cached->identity.name;
	return NULL;
}

static struct error *add_wanted_kernel(struct snapshot *snapshot, const struct wanted *wanted,
                                       build_vec *builds)
{
	struct arena *arena = &snapshot->arena;
	struct cached_image *kernel;
	build_vec found;

	if (!wanted->build_id) {
		TRY(find_builds(snapshot->cache, arena, snapshot->builds, wanted->text, &found));
		vec_for_each(build, &found)
			vec_push_in(arena, builds, *build);
		return NULL;
	}
	TRY(find_file(snapshot, wanted, &kernel));
	if (kernel->identity.kind != IMAGE_KERNEL)
		return error_usage("%s is a module: name it with -m, not -k", wanted->text);
	vec_push_in(arena, builds, build_of(snapshot->builds, kernel));
	return NULL;
}

/* Those that pass the test; all of them if none does. */
static build_vec prefer(build_vec builds, bool (*test)(const struct build *), struct arena *arena)
{
	build_vec passed = { 0 };

	vec_for_each(build, &builds)
		if (test(build))
			vec_push_in(arena, &passed, *build);
	return passed.count ? passed : builds;
}

static bool has_kernel(const struct build *build)
{
	return build->kernel;
}

static bool is_current(const struct build *build)
{
	return !build->superseded;
}

static cached_image_vec builds_of_module(struct snapshot *snapshot, struct module_request *module)
{
	if (module->cached)
		return (cached_image_vec){ &module->cached, 1, 0 };
	return cached_modules_named(snapshot->cache, &snapshot->arena, module->name);
}

/* Those of `builds` that have the module, or may have it. */
static build_vec owners_of(struct snapshot *snapshot, build_vec builds,
                           struct module_request *module)
{
	cached_image_vec images = builds_of_module(snapshot, module);
	build_vec owners = { 0 };

	vec_for_each(build, &builds) {
		bool owns = wants_kernel(module) && build->kernel;
		vec_for_each(cached, &images)
			owns |= module_membership(build, *cached, &snapshot->arena) >=
			        MEMBERSHIP_AMBIGUOUS;
		if (owns)
			vec_push_in(&snapshot->arena, &owners, *build);
	}
	return owners;
}

/* The builds that have every MOD:, if each question has one; else all builds. */
static build_vec owners_of_prefixes(struct snapshot *snapshot, string_vec prefixes)
{
	CLEANUP(string_map_free) struct string_map seen = { 0 };
	build_vec owners = snapshot->builds;

	if (owners.count < 2)
		return owners;
	vec_for_each(prefix, &prefixes) {
		if (!*prefix)
			return snapshot->builds;
		if (string_map_slot(&seen, *prefix)->number++)
			continue;

		struct module_request module = { .name = module_name_of(&snapshot->arena,
			                                                *prefix) };
		owners = owners_of(snapshot, owners, &module);
	}
	return owners.count ? owners : snapshot->builds;
}

/* The build of a module that no cached kernel or release has; the request then names it exactly. */
static struct error *add_lone_module(struct snapshot *snapshot, struct module_request *module,
                                     build_vec *builds)
{
	cached_image_vec winners =
		winning_modules(builds_of_module(snapshot, module), &snapshot->arena);

	if (winners.count > 1)
		return ambiguous_module_error(winners);
	if (!winners.count)
		vec_for_each(build, &snapshot->builds)
			if (build->kernel && arch_by_name(build->arch))
				TRY(built_in_error(target_new(snapshot, build), module->name));
	if (!winners.count)
		return error_hint(error_new("no module '%s' in %s", module->text,
		                            cache_path(snapshot->cache)),
		                  "index it with 'dbgidx add PATH', or give its path to -m");
	module->cached = winners.items[0];
	vec_push_in(&snapshot->arena, builds, build_of(snapshot->builds, module->cached));
	return NULL;
}

static struct error *empty_cache_error(const struct snapshot *snapshot)
{
	return error_hint(error_cache("%s: no kernel is cached", cache_path(snapshot->cache)),
	                  "index one with 'dbgidx add PATH'");
}

/* Without -k: the one build that has the modules, or the only one there is. */
static struct error *add_implied_build(struct snapshot *snapshot, module_request_vec modules,
                                       string_vec prefixes, build_vec *builds)
{
	struct arena *arena = &snapshot->arena;
	build_vec candidates = snapshot->builds;
	bool narrowed = false;

	vec_for_each(module, &modules) {
		build_vec owners = owners_of(snapshot, candidates, module);
		if (owners.count)
			candidates = owners;
		narrowed |= owners.count > 0;
	}
	if (modules.count && !narrowed && !wants_kernel(&modules.items[0]))
		return add_lone_module(snapshot, &modules.items[0], builds);
	if (!modules.count)
		candidates = prefer(owners_of_prefixes(snapshot, prefixes), has_kernel, arena);
	*builds = prefer(candidates, is_current, arena);
	if (!builds->count)
		return empty_cache_error(snapshot);
	if (builds->count == 1)
		return NULL;
	if (!modules.count)
		return error_list_builds(error_usage("several kernels are cached: choose with -k"),
		                         *builds);
	return error_list_builds(
		error_usage("'%s' is ambiguous: choose its kernel with -k", modules.items[0].text),
		*builds);
}

static struct error *choose_builds(struct snapshot *snapshot, const struct request *request,
                                   module_request_vec modules, build_vec *builds)
{
	if (!request->all_kernels && !request->kernels.count)
		return add_implied_build(snapshot, modules, request->prefixes, builds);
	if (request->all_kernels) {
		build_vec all = prefer(snapshot->builds, has_kernel, &snapshot->arena);
		vec_for_each(build, &all)
			vec_push_in(&snapshot->arena, builds, *build);
	}
	vec_for_each(kernel, &request->kernels)
		TRY(add_wanted_kernel(snapshot, kernel, builds));
	return builds->count ? NULL : empty_cache_error(snapshot);
}

static struct error *check_fit(struct target *target, const struct module_request *module)
{
	const struct build *build = &target->build;
	const struct identity *identity = &module->cached->identity;
	struct arena *arena = target_arena(target);

	switch (module_membership(build, module->cached, arena)) {
	case MEMBERSHIP_OTHER_RELEASE:
		return error_new("%s is a module of %s (%s), not of %s (%s)", module->text,
		                 release_string(identity->release), identity->arch,
		                 release_string(build->release), build->arch);
	case MEMBERSHIP_OTHER_KERNEL:
		return error_hint(
			error_new("%s is a module of build %s, not of build %s of %s", module->text,
		                  module_bindings(module->cached, arena).items[0],
		                  build->kernel->identity.build_id, release_string(build->release)),
			"if it fits both, say so with 'dbgidx add -k BUILD-ID FILE'");
	default:
		return NULL;
	}
}

static struct error *pin_module(struct target *target, const struct module_request *module)
{
	TRY(check_fit(target, module));

	struct image *image = target_image(target, module->cached);
	struct image *other = target_pinned_module(target, module->name);
	if (other && other != image)
		return error_usage("-m names two builds of %s: %s and %s", module->name,
		                   other->identity.build_id, image->identity.build_id);
	if (!other)
		vec_push_in(target_arena(target), &target->pinned, image);
	return NULL;
}

/* Runs a step for each target. It fails only if it fails for all; the first error is given. */
static struct error *for_any_target(target_vec targets, const struct module_request *module,
                                    struct error *(*step)(struct target *,
                                                          const struct module_request *))
{
	CLEANUP(error_free_p) struct error *first = NULL;
	bool succeeded = false;

	vec_for_each(target, &targets) {
		struct error *error = step(*target, module);
		succeeded |= !error;
		if (first)
			error_free(error);
		else
			first = error;
	}
	return succeeded ? NULL : TAKE(first);
}

/* Among several kernels, one that lacks the module is kept, and finds nothing there. */
static struct error *select_module(struct target *target, const struct module_request *module)
{
	struct image *image = target_pinned_module(target, module->name);
	struct error *error = NULL;

	if (!image)
		error = module->cached ? check_fit(target, module)
		                       : target_find_image(target, module->text, &image);
	vec_push_in(target_arena(target), &target->selection,
	            image ?: target_absent_module(target, module->name));
	vec_sort_unique(&target->selection, compare_image_pointers);
	if (error)
		snapshot_note(target->snapshot, error_new("%s", error->message));
	return error;
}

/*
 * A separate debug file has no release, so it belongs to no build. If every question has a MOD:
 * that names only such a module, those choose it as -m would.
 */
static module_request_vec lone_prefixes(struct snapshot *snapshot, string_vec prefixes)
{
	CLEANUP(string_map_free) struct string_map seen = { 0 };
	struct arena *arena = &snapshot->arena;
	module_request_vec modules = { 0 };

	vec_for_each(prefix, &prefixes) {
		if (!*prefix)
			return (module_request_vec){ 0 };
		if (string_map_slot(&seen, *prefix)->number++)
			continue;

		struct module_request module = { *prefix, module_name_of(arena, *prefix), NULL };
		cached_image_vec builds = builds_of_module(snapshot, &module);
		if (!builds.count || owners_of(snapshot, snapshot->builds, &module).count)
			return (module_request_vec){ 0 };
		if (modules.count && builds.count == 1)
			module.cached = builds.items[0];
		vec_push_in(arena, &modules, module);
	}
	return modules;
}

/* The modules that were indexed in memory with a kernel. One that -m pinned hides its namesake. */
static struct error *pin_modules_of(struct target *target, const struct wanted *kernel)
{
	image_vec chosen = target->pinned;

	if (!target->kernel || !streq(target->kernel->identity.build_id, kernel->build_id ?: ""))
		return NULL;
	vec_for_each(build_id, &kernel->modules) {
		struct module_request module;
		bool is_hidden = false;

		TRY(resolve_module(target->snapshot,
		                   &(struct wanted){ .text = *build_id, .build_id = *build_id },
		                   &module));
		vec_for_each(image, &chosen)
			is_hidden |= streq((*image)->identity.name, module.name);
		if (!is_hidden && module.cached)
			TRY(pin_module(target, &module));
	}
	return NULL;
}

static struct error *select_targets(struct snapshot *snapshot, const struct request *request,
                                    target_vec *targets)
{
	struct arena *arena = &snapshot->arena;
	module_request_vec modules = { 0 };
	build_vec builds = { 0 };

	vec_for_each(wanted, &request->modules)
		TRY(resolve_module(snapshot, wanted, vec_push_in(arena, &modules, { 0 })));
	if (!modules.count && !request->kernels.count && !request->all_kernels)
		modules = lone_prefixes(snapshot, request->prefixes);
	TRY(choose_builds(snapshot, request, modules, &builds));
	vec_sort(&builds, compare_builds);
	for (size_t i = 0; i < builds.count; i++) {
		const struct build *build = &builds.items[i];
		if (!arch_by_name(build->arch))
			cache_corrupt(snapshot->cache, "the architecture of %s", build->release);
		if (i == 0 || compare_builds(build - 1, build) != 0)
			vec_push_in(arena, targets, target_new(snapshot, build));
	}
	vec_for_each(module, &modules)
		if (module->cached)
			TRY(for_any_target(*targets, module, pin_module));
	vec_for_each(target, targets)
		vec_for_each(kernel, &request->kernels)
			TRY(pin_modules_of(*target, kernel));
	vec_for_each(module, &modules)
		TRY(for_any_target(*targets, module, select_module));
	return NULL;
}

struct error *snapshot_select(struct snapshot *snapshot, const struct request *request,
                              target_vec *targets)
{
	CLEANUP(error_free_p) struct error *error = select_targets(snapshot, request, targets);

	snapshot->chosen = *targets;
	/* Corruption explains whatever was not found. */
	if (snapshot_has_failed(snapshot))
		return snapshot_finish(snapshot);
	return TAKE(error);
}

target_vec targets_chosen_with(struct target *target)
{
	return target->snapshot->chosen;
}
