#include "store/inventory.h"

#include "base/str.h"
#include "store/db.h"

static bool is_module_item(const struct item *item)
{
	return item->image->identity.kind == IMAGE_MODULE;
}

bool item_belongs_to(const struct item *item, const struct build *build)
{
	vec_for_each(owner, &item->owners)
		if (compare_builds(*owner, build) == 0)
			return true;
	return false;
}

static bool belongs_to_any(const struct item *item, build_vec builds)
{
	vec_for_each(build, &builds)
		if (item_belongs_to(item, build))
			return true;
	return false;
}

static void find_kernel_owner(struct inventory *inventory, struct item *item)
{
	vec_for_each(build, &inventory->builds) {
		if (build->kernel && build->kernel->id == item->image->id) {
			vec_push_in(&inventory->arena, &item->owners, build);
			item->state = build->superseded ? ITEM_SUPERSEDED : ITEM_CURRENT;
		}
	}
}

static void add_owners(struct inventory *inventory, struct item *item, enum membership membership)
{
	vec_for_each(build, &inventory->builds)
		if (module_membership(build, item->image, &inventory->arena) == membership)
			vec_push_in(&inventory->arena, &item->owners, build);
}

static void find_module_owners(struct inventory *inventory, struct item *item)
{
	add_owners(inventory, item, MEMBERSHIP_CERTAIN);
	if (item->owners.count)
		return;
	add_owners(inventory, item, MEMBERSHIP_AMBIGUOUS);
	item->is_unbound = item->owners.count > 0;
}

static bool are_builds_of_one_module(const struct item *a, const struct item *b)
{
	const struct identity *x = &a->image->identity, *y = &b->image->identity;

	return is_module_item(a) && is_module_item(b) && streq(x->name, y->name) &&
	       streq(x->arch, y->arch) && compare_releases(x->release, y->release) == 0;
}

/* `build` is NULL for a module that no build has. */
static enum item_state state_in(const struct build *build, const struct item *item,
                                const struct item *first, const struct item *end,
                                struct arena *arena)
{
	cached_image_vec builds = { 0 };

	for (const struct item *other = first; other < end; other++)
		if (!other->is_unbound &&
		    (build ? item_belongs_to(other, build) : !other->owners.count))
			vec_push_in(arena, &builds, other->image);

	cached_image_vec winners = winning_modules(builds, arena);
	if (contains_image(winners, item->image))
		return winners.count == 1 ? ITEM_CURRENT : ITEM_AMBIGUOUS;
	return contains_image(current_images(builds, arena), item->image) ? ITEM_SHADOWED
	                                                                  : ITEM_SUPERSEDED;
}

/* A module that several kernels share is superseded only if it is so in all of them. */
static void rank_builds_of_module(struct item *first, struct item *end, struct arena *arena)
{
	for (struct item *item = first; item < end; item++) {
		item->state = item->is_unbound ? ITEM_AMBIGUOUS : ITEM_SUPERSEDED;
		if (!item->owners.count)
			item->state = state_in(NULL, item, first, end, arena);
		vec_for_each(owner, &item->owners)
			if (item->state == ITEM_SUPERSEDED)
				item->state = state_in(*owner, item, first, end, arena);
	}
}

struct error *inventory_take(struct inventory *inventory, struct cache *cache, bool to_remove)
{
	struct arena *arena = &inventory->arena;

	*inventory = (struct inventory){ .cache = cache };
	if (to_remove)
		cache_begin_write(cache);
	else
		cache_begin_read(cache);
	inventory->builds = cached_builds(cache, arena);

	cached_image_vec images = cached_images(cache, arena);
	vec_for_each(image, &images) {
		struct item *item = vec_push_in(arena, &inventory->items, { .image = *image });
		if (is_module_item(item))
			find_module_owners(inventory, item);
		else
			find_kernel_owner(inventory, item);
	}
	for (size_t first = 0, end; first < images.count; first = end) {
		struct item *items = inventory->items.items;
		end = first + 1;
		while (end < images.count && are_builds_of_one_module(&items[first], &items[end]))
			end++;
		if (is_module_item(&items[first]))
			rank_builds_of_module(items + first, items + end, arena);
	}
	return cache_error(cache);
}

struct error *inventory_finish(struct inventory *inventory)
{
	return cache_end(inventory->cache);
}

void inventory_free(struct inventory *inventory)
{
	arena_free(&inventory->arena);
}

struct error *inventory_find_builds(struct inventory *inventory, const char *name,
                                    build_vec *builds)
{
	struct arena *arena = &inventory->arena;
	bool by_build_id =
		cached_images_by_digits(inventory->cache, arena, IMAGE_KERNEL, name).count;
	build_vec found;

	TRY(find_builds(inventory->cache, arena, inventory->builds, name, &found));
	vec_for_each(build, &found) {
		vec_push_in(arena, builds, *build);
		vec_for_each(older, &inventory->builds)
			if (!by_build_id && build->kernel && older->superseded &&
			    contains_image(older->peers, build->kernel))
				vec_push_in(arena, builds, *older);
	}
	return NULL;
}

static bool has_no_other_owner(const struct item *item, build_vec builds)
{
	vec_for_each(owner, &item->owners) {
		bool is_given = false;
		vec_for_each(build, &builds)
			is_given |= compare_builds(*owner, build) == 0;
		if (!is_given)
			return false;
	}
	return true;
}

void inventory_choose_builds(struct inventory *inventory, build_vec builds, bool shared_too)
{
	vec_for_each(item, &inventory->items)
		if (belongs_to_any(item, builds))
			item->chosen |= (shared_too && !item->is_unbound) ||
			                has_no_other_owner(item, builds);
}

typedef VEC(struct item *) item_list;

/* True if the name alone would not tell a query which of them is meant. */
static bool is_ambiguous(item_list items)
{
	size_t candidates = 0;

	vec_for_each(item, &items)
		candidates += (*item)->state == ITEM_CURRENT || (*item)->state == ITEM_AMBIGUOUS;
	return candidates > 1;
}

static item_list items_for(struct inventory *inventory, build_vec builds, cached_image_vec images)
{
	item_list items = { 0 };

	vec_for_each(item, &inventory->items)
		if (contains_image(images, item->image) &&
		    (!builds.count || belongs_to_any(item, builds)))
			vec_push_in(&inventory->arena, &items, item);
	return items;
}

struct error *inventory_choose_module(struct inventory *inventory, build_vec builds,
                                      const char *name)
{
	struct cache *cache = inventory->cache;
	struct arena *arena = &inventory->arena;
	cached_image_vec images = cached_modules_named(cache, arena, module_name_of(arena, name));
	bool by_name = images.count;

	if (!by_name)
		images = cached_images_by_digits(cache, arena, IMAGE_MODULE, name);

	item_list items = items_for(inventory, builds, images);
	if (!items.count)
		return error_new("no module '%s' %s %s", name,
		                 builds.count ? "for that kernel in" : "in", cache->path);
	if (by_name ? !builds.count && is_ambiguous(items) : items.count > 1)
		return error_list_images(error_new("module '%s' is ambiguous: give its build-id, "
		                                   "or its kernel with -k",
		                                   name),
		                         images);
	vec_for_each(item, &items)
		(*item)->chosen = true;
	return NULL;
}
