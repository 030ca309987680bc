/* Images by their identity alone, as `add` sees them. */
#pragma once

#include "store/cache.h"

typedef VEC(struct identity) identity_vec;

/* Appends every kernel and module, in no order. */
MUST_CHECK struct error *cache_identities(struct cache *cache, struct arena *arena,
                                          identity_vec *identities);

/* Removes the images of these build-ids, and no others. */
MUST_CHECK struct error *cache_withdraw(struct cache *cache, string_vec build_ids);
