#include "store/identities.h"

#include "store/db.h"
#include "store/inventory.h"

struct error *cache_identities(struct cache *cache, struct arena *arena, identity_vec *identities)
{
	entry_vec entries = all_entries(cache, arena);

	vec_for_each(entry, &entries)
		vec_push_in(arena, identities, (*entry)->identity);
	return db_error(cache);
}

struct error *cache_withdraw(struct cache *cache, string_vec build_ids)
{
	CLEANUP(inventory_free) struct inventory inventory = { 0 };
	CLEANUP(string_map_free) struct string_map chosen = { 0 };

	TRY(inventory_take(&inventory, cache, true));
	vec_for_each(build_id, &build_ids)
		string_map_slot(&chosen, *build_id)->number = 1;
	vec_for_each(item, &inventory.items)
		item->chosen = string_map_get(&chosen, item->entry->identity.build_id).number;
	inventory_remove_chosen(&inventory);
	return inventory_finish(&inventory);
}
