/* Copying images from one cache to another: merging and exporting. */
#pragma once

#include "store/cache.h"

/* Kernels and modules, by what storing them did. */
struct transfer_counts {
	size_t added;
	size_t upgraded;
	size_t known;
};

/*
 * Copies all that the cache at `path` holds, and adds to `counts`. What is wrong with that file
 * is an ERROR_INPUT that names it. Each image arrives whole or not at all.
 */
MUST_CHECK struct error *cache_merge(struct cache *cache, const char *path,
                                     struct transfer_counts *counts);

/* The same for some build-ids of an open cache. Those that it lacks are passed over. */
MUST_CHECK struct error *cache_copy(struct cache *to, struct cache *from, string_vec build_ids,
                                    struct transfer_counts *counts);
