#include "target/row_owner.h"

#include "base/str.h"

struct image *image_for_cached(struct target *target, const struct cached_image *cached)
{
	struct image *image = target->kernel;

	if (cached->identity.kind == IMAGE_MODULE)
		image = target_module_choice(target, cached->identity.name)->winner;
	return image && streq(image->identity.build_id, cached->identity.build_id) ? image : NULL;
}

static bool may_be_loaded(struct target *target, const struct cached_image *module)
{
	return module->identity.kind == IMAGE_MODULE &&
	       module_membership(&target->build, module, target_arena(target)) >=
	               MEMBERSHIP_AMBIGUOUS;
}

static void find_owner(struct target *target, uint32_t id, struct row_owner *owner)
{
	struct cache *cache = target->snapshot->cache;
	const struct cached_image *cached = target->build.kernel;

	if (!cached || cached->cache != cache || cached->id != id)
		cached = cached_image_by_id(cache, target_arena(target), id);
	if (!cached)
		return;
	owner->image = image_for_cached(target, cached);
	if (!owner->image && may_be_loaded(target, cached))
		*owner = (struct row_owner){ target_image(target, cached), .is_shadowed = true };
	/* Its copy in memory is searched instead. */
	if (owner->image && image_cache(owner->image) != cache)
		owner->image = NULL;
}

struct row_owner *owner_of(struct target *target, uint32_t id)
{
	struct row_owner *owner = map_get(&target->owners, id).pointer;

	if (!owner) {
		owner = arena_new(target_arena(target), struct row_owner);
		map_slot(&target->owners, id)->pointer = owner;
		find_owner(target, id, owner);
	}
	return owner;
}
