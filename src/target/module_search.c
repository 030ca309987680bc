/* Finds a target's modules by what they have, from the cache's indexes. */
#include "store/module_index.h"
#include "target/debug.h"
#include "target/row_owner.h"

/* NULL unless the id is that of a module's winning build. */
static struct image *module_with_id(struct target *target, uint32_t id)
{
	const struct row_owner *owner = owner_of(target, id);

	return owner->image && !owner->is_shadowed && is_module(owner->image) ? owner->image : NULL;
}

struct image *target_module_lacking(struct target *target, enum fact fact)
{
	AUTO_VEC u32_vec ids = { 0 };

	vec_for_each(release_id, &target->release_ids)
		find_images_lacking(target->snapshot->cache, *release_id, fact, &ids);
	vec_for_each(id, &ids) {
		struct image *module = module_with_id(target, *id);

		if (module && !image_has(module, fact))
			return module;
	}
	return NULL;
}

/* The pinned modules may be in memory, where the cache's index does not cover them. */
static image_vec modules_with_ids(struct target *target, const u32_vec *ids)
{
	struct arena *arena = target_arena(target);
	image_vec modules = { 0 };

	vec_for_each(id, ids) {
		struct image *module = module_with_id(target, *id);

		if (module && !target_pinned_module(target, module->identity.name))
			vec_push_in(arena, &modules, module);
	}
	vec_for_each(image, &target->pinned)
		vec_push_in(arena, &modules, *image);
	vec_sort(&modules, compare_image_pointers);
	return modules;
}

image_vec target_modules_with_keys(struct target *target, const struct module_key *keys,
                                   size_t count)
{
	AUTO_VEC u32_vec ids = { 0 };

	vec_for_each(release_id, &target->release_ids)
		for (size_t i = 0; i < count; i++)
			find_modules_with_key(target->snapshot->cache, *release_id, keys[i].kind,
			                      keys[i].key, &ids);
	return modules_with_ids(target, &ids);
}

static image_vec find_modules_defining(struct target *target, type_id tag)
{
	AUTO_VEC u32_vec ids = { 0 };

	vec_for_each(release_id, &target->release_ids) {
		struct cache *cache = target->snapshot->cache;

		modules_defining(cache, *release_id, tag, &ids);
		/* The index has only BTF that came without DWARF, whose keys are slow to find. */
		if (!has_module_of_rank(cache, *release_id, PART_BTF, BTF_FROM_SECTION))
			continue;

		u64_vec btf_keys = btf_tag_keys(target, tag);
		vec_for_each(key, &btf_keys)
			find_modules_with_key(cache, *release_id, CHUNK_BTF_TAGS, *key, &ids);
	}
	return modules_with_ids(target, &ids);
}

image_vec target_modules_defining(struct target *target, type_id tag)
{
	image_vec *modules = map_get(&target->definers, tag).pointer;

	if (!modules) {
		modules = arena_new(target_arena(target), image_vec);
		*modules = find_modules_defining(target, tag);
		map_slot(&target->definers, tag)->pointer = modules;
	}
	return *modules;
}
