/* Which images a target has. Modules are found as they are needed, never listed beforehand. */
#include "base/str.h"
#include "store/names.h"
#include "target/built_in.h"
#include "target/target_state.h"

int compare_images(const struct image *a, const struct image *b)
{
	if (a == b)
		return 0;
	if (is_module(a) != is_module(b))
		return is_module(a) ? 1 : -1;

	int order = strcmp(a->identity.name, b->identity.name);
	return order ? order : strcmp(a->identity.build_id, b->identity.build_id);
}

int compare_image_pointers(const void *a, const void *b)
{
	return compare_images(*(struct image *const *)a, *(struct image *const *)b);
}

struct arena *target_arena(struct target *target)
{
	return target->has_own_arena ? &target->arena : &target->snapshot->arena;
}

struct map *target_new_map(struct target *target)
{
	struct map *map = arena_new(target_arena(target), struct map);

	vec_push_in(target_arena(target), &target->maps, map);
	return map;
}

void target_note(struct target *target, struct error *note)
{
	snapshot_note(target->snapshot, note);
}

static struct image *new_image(struct target *target, const struct cached_image *cached)
{
	struct arena *arena = target_arena(target);
	struct image *image = arena_new(arena, struct image);

	image->identity = cached->identity;
	image->arch = arch_by_name(cached->identity.arch);
	image->target = target;
	image->state = arena_new(arena, struct image_state);
	image->state->cached = cached;
	vec_push_in(arena, &target->all_images, image);
	return image;
}

struct image *target_image(struct target *target, const struct cached_image *cached)
{
	const char *build_id = cached->identity.build_id;
	struct cache *scratch = target->snapshot->scratch;
	union map_value *slot = string_map_slot(&target->images, build_id);

	if (!slot->pointer) {
		const struct cached_image *indexed =
			scratch ? cached_image_by_build_id(scratch, target_arena(target), build_id)
				: NULL;
		slot->pointer = new_image(target, indexed ? indexed : cached);
	}
	return slot->pointer;
}

struct image *target_absent_module(struct target *target, const char *name)
{
	struct cached_image *cached = arena_new(target_arena(target), struct cached_image);

	cached->cache = target->snapshot->cache;
	cached->identity = (struct identity){ .build_id = "",
		                              .kind = IMAGE_MODULE,
		                              .arch = target->build.arch,
		                              .release = target->build.release,
		                              .name = name };
	return new_image(target, cached);
}

/* For a target that has only its snapshot and build. */
static void start_target(struct target *target)
{
	const struct build *build = &target->build;

	if (build->kernel)
		target->kernel = target_image(target, build->kernel);
	if (target->kernel && target->kernel->identity.banner)
		target->is_from_clang = strstr(target->kernel->identity.banner, "clang");
	target->release_ids = release_ids_of(target->snapshot->cache, build->release, build->arch,
	                                     target_arena(target));
}

struct target *target_new(struct snapshot *snapshot, const struct build *build)
{
	struct target *target = arena_new(&snapshot->arena, struct target);

	target->snapshot = snapshot;
	target->build = *build;
	vec_push_in(&snapshot->arena, &snapshot->targets, target);
	start_target(target);
	return target;
}

void target_free(struct target *target)
{
	vec_for_each(image, &target->all_images)
		map_free(&(*image)->state->bodies);
	vec_for_each(list, &target->name_lists)
		buffer_free(&list->names);
	arena_free(&target->code_arena);
	vec_free(&target->code_spans);
	arena_free(&target->body_arena);
	vec_free(&target->with_bodies);
	map_free(&target->types);
	vec_for_each(map, &target->maps)
		map_free(*map);
	string_map_free(&target->images);
	string_map_free(&target->choices);
	string_map_free(&target->symbols);
	map_free(&target->made_types);
	map_free(&target->btf_references);
	map_free(&target->owners);
	map_free(&target->definers);
	vec_for_each(variant, &target->variants)
		target_free(*variant);
	arena_free(&target->arena);
}

const char *target_release(struct target *target)
{
	return release_string(target->build.release);
}

const struct arch *target_arch(struct target *target)
{
	return arch_by_name(target->build.arch);
}

struct image *target_kernel(struct target *target)
{
	return target->kernel;
}

image_vec target_selection(struct target *target)
{
	return target->selection;
}

const section_vec *image_sections(struct image *image)
{
	struct image_state *state = image->state;

	if (!state->sections.count)
		state->sections = cached_image_sections(state->cached, target_arena(image->target));
	return &state->sections;
}

uint64_t place_address(struct image *image, place_t place)
{
	const struct section *section = section_of(image_sections(image), place);

	return (section ? section->address : 0) + place_offset(place);
}

string_vec image_paths(struct image *image)
{
	return cached_image_paths(image->state->cached, target_arena(image->target));
}

struct image *target_pinned_module(struct target *target, const char *name)
{
	vec_for_each(image, &target->pinned)
		if (streq((*image)->identity.name, name))
			return *image;
	return NULL;
}

/* Those of `candidates` that are members. */
static cached_image_vec members_among(cached_image_vec candidates, cached_image_vec members,
                                      struct arena *arena)
{
	cached_image_vec found = { 0 };

	vec_for_each(candidate, &candidates)
		if (contains_image(members, *candidate))
			vec_push_in(arena, &found, *candidate);
	return found;
}

/* A build of ambiguous membership is never chosen, but neither is one that it superseded. */
static void choose_module(struct target *target, const char *name, struct module_choice *choice)
{
	struct arena *arena = target_arena(target);
	cached_image_vec builds =
		cached_modules_for(target->snapshot->cache, arena, target->build.release, name);
	cached_image_vec candidates = { 0 };

	vec_for_each(module, &builds) {
		enum membership membership = module_membership(&target->build, *module, arena);
		if (membership == MEMBERSHIP_CERTAIN)
			vec_push_in(arena, &choice->members, *module);
		if (membership >= MEMBERSHIP_AMBIGUOUS)
			vec_push_in(arena, &candidates, *module);
	}
	choice->winner = target_pinned_module(target, name);
	if (choice->winner || !candidates.count)
		return;
	candidates = winning_modules(candidates, arena);

	cached_image_vec winners = members_among(candidates, choice->members, arena);
	if (winners.count == 1)
		choice->winner = target_image(target, winners.items[0]);
	else if (winners.count)
		choice->tied = winners;
	else
		choice->unbound = candidates.items[0];
}

const struct module_choice *target_module_choice(struct target *target, const char *name)
{
	union map_value *slot = string_map_slot(&target->choices, name);

	if (!slot->pointer) {
		slot->pointer = arena_new(target_arena(target), struct module_choice);
		choose_module(target, name, slot->pointer);
	}
	return slot->pointer;
}

struct error *module_choice_error(struct target *target, const struct module_choice *choice)
{
	if (choice->unbound)
		return ambiguous_kernel_error(&target->build, choice->unbound);
	return choice->tied.count ? ambiguous_module_error(choice->tied) : NULL;
}

/* Sorted: the names that at least `builds` of the cached modules that may be this build's have. */
static string_vec module_names(struct target *target, unsigned builds)
{
	return cached_image_names(target->snapshot->cache, target_arena(target),
	                          target->build.release, builds);
}

image_vec target_modules(struct target *target)
{
	struct arena *arena = target_arena(target);

	if (target->has_modules)
		return target->modules;

	string_vec names = module_names(target, 1);
	vec_for_each(name, &names) {
		struct image *winner = target_module_choice(target, *name)->winner;
		if (winner && !target_pinned_module(target, *name))
			vec_push_in(arena, &target->modules, winner);
	}
	vec_for_each(image, &target->pinned)
		vec_push_in(arena, &target->modules, *image);
	vec_sort(&target->modules, compare_image_pointers);
	target->has_modules = true;
	return target->modules;
}

image_vec target_shadowed_modules(struct target *target)
{
	/* A file that is not cached can shadow a module's only cached build. */
	string_vec names = module_names(target, target->snapshot->scratch ? 1 : 2);
	image_vec shadowed = { 0 };

	vec_for_each(name, &names) {
		const struct module_choice *choice = target_module_choice(target, *name);
		vec_for_each(member, &choice->members) {
			struct image *image = target_image(target, *member);
			if (image != choice->winner)
				vec_push_in(target_arena(target), &shadowed, image);
		}
	}
	vec_sort(&shadowed, compare_image_pointers);
	return shadowed;
}

/* The variant's own image for one of the original's, or `module`, if any, if that has its name. */
static struct image *image_in_variant(struct target *variant, struct image *image,
                                      struct image *module)
{
	if (module && is_module(image) && streq(image->identity.name, module->identity.name))
		image = module;
	if (!*image->identity.build_id)
		return target_absent_module(variant, image->identity.name);
	return target_image(variant, image->state->cached);
}

struct target *target_with_module(struct target *target, struct image *module)
{
	struct arena *arena = target_arena(target);
	struct target *variant = arena_new(arena, struct target);

	*variant = (struct target){ target->snapshot, target->build,
		                    .has_own_arena = target->has_own_arena };
	vec_push_in(arena, &target->variants, variant);
	start_target(variant);
	vec_for_each(image, &target->pinned)
		vec_push_in(arena, &variant->pinned, image_in_variant(variant, *image, module));
	if (!target_pinned_module(variant, module->identity.name))
		vec_push_in(arena, &variant->pinned, target_image(variant, module->state->cached));
	vec_for_each(image, &target->selection)
		vec_push_in(arena, &variant->selection, image_in_variant(variant, *image, module));
	return variant;
}

void target_reset(struct target *target)
{
	image_vec pinned = target->pinned, selection = target->selection;

	/* The chosen images are made in the snapshot's arena, which the next reset keeps. */
	target_free(target);
	cache_forget_pages(target->snapshot->cache);
	*target = (struct target){ target->snapshot, .build = target->build };
	start_target(target);
	vec_for_each(image, &pinned)
		vec_push_in(target_arena(target), &target->pinned,
		            image_in_variant(target, *image, NULL));
	vec_for_each(image, &selection)
		vec_push_in(target_arena(target), &target->selection,
		            image_in_variant(target, *image, NULL));
	target->has_own_arena = true;
}

const char *describe_elsewhere(struct target *target, const struct cached_image *cached)
{
	const struct identity *identity = &cached->identity;
	const char *release = identity->release ? identity->release : "an unknown release's";
	struct arena *arena = target_arena(target);
	const char *text = identity->kind == IMAGE_KERNEL
	                           ? release_string(identity->release)
	                           : arena_printf(arena, "%s %s", release, identity->name);

	if (identity->release && compare_releases(identity->release, target->build.release))
		return text;
	return arena_printf(arena, "%s (build %s)", text, identity->build_id);
}

static struct error *no_module_error(struct target *target, const char *typed)
{
	const char *name = module_name_of(target_arena(target), typed);
	cached_image_vec others =
		cached_modules_named(target->snapshot->cache, target_arena(target), name);
	struct error *error =
		error_new("no module '%s' is cached for %s", typed, target_release(target));

	if (!others.count)
		return error_hint(error, "'dbgidx list --modules' shows those that are");
	return error_list_images(error_hint(error, "other kernels have it:"), others);
}

bool target_has_image(struct target *target, const char *name)
{
	if (streq(name, "vmlinux"))
		return true;

	const char *module = module_name_of(target_arena(target), name);
	const struct module_choice *choice = target_module_choice(target, module);
	if (choice->winner)
		return true;

	CLEANUP(error_free_p)
	struct error *error = module_choice_error(target, choice) ?: built_in_error(target, module);
	return error;
}

struct error *target_find_image(struct target *target, const char *name, struct image **image)
{
	if (streq(name, "vmlinux")) {
		*image = target->kernel;
		return *image ? NULL
		              : error_new("the vmlinux of %s is not cached",
		                          target_release(target));
	}

	const char *module = module_name_of(target_arena(target), name);
	const struct module_choice *choice = target_module_choice(target, module);
	*image = choice->winner;
	if (*image)
		return NULL;
	TRY(module_choice_error(target, choice));
	TRY(built_in_error(target, module));
	return no_module_error(target, name);
}
