/* Storing, for a caller that has more to do in the same transaction. */
#pragma once

#include "store/cache.h"

/* cache_store, inside cache_begin_write and cache_end. A NULL path is not remembered. */
void store_additions(struct cache *cache, struct addition *additions, size_t count);
/* Does nothing unless both are cached. */
void store_binding(struct cache *cache, const struct module_binding *binding);
