#include "cache/identities.h"

#include "cache/db.h"
#include "cache/entry.h"

struct error *cache_identities(struct cache *cache, struct arena *arena, identity_vec *identities)
{
	entry_vec entries = all_entries(cache, arena);

	vec_for_each(entry, &entries)
		vec_push_in(arena, identities, (*entry)->identity);
	return db_error(cache);
}
