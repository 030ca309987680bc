/* All that is cached, at a glance: what `add` compares its files with. */
#pragma once

#include "cache/cache.h"

typedef VEC(struct identity) identity_vec;

/* Appends every kernel and module, in no order. */
MUST_CHECK struct error *cache_identities(struct cache *cache, struct arena *arena,
                                          identity_vec *identities);
