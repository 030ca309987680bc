/* Checking all of a cache. */
#pragma once

#include "store/cache.h"

/* Start with { 0 }, and free the arena. */
struct verification {
	struct arena arena;
	string_vec problems; /* one line each; none if nothing is wrong */
	size_t kernels;
	size_t modules;
};

void cache_verify(struct cache *cache, struct verification *result);
