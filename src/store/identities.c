#include "store/identities.h"

#include "store/db.h"
#include "store/inventory.h"

struct error *cache_identities(struct cache *cache, struct arena *arena, identity_vec *identities)
{
	cache_begin_read(cache);

	cached_image_vec images = cached_images(cache, arena);
	vec_for_each(image, &images)
		vec_push_in(arena, identities, (*image)->identity);
	return cache_end(cache);
}

struct error *cache_withdraw(struct cache *cache, string_vec build_ids)
{
	CLEANUP(inventory_free) struct inventory inventory = { 0 };
	CLEANUP(string_map_free) struct string_map chosen = { 0 };

	TRY(inventory_take(&inventory, cache, true));
	vec_for_each(build_id, &build_ids)
		string_map_slot(&chosen, *build_id)->number = 1;
	vec_for_each(item, &inventory.items)
		item->chosen = string_map_get(&chosen, item->image->identity.build_id).number;
	inventory_remove_chosen(&inventory);
	return inventory_finish(&inventory);
}
