/* The cache file of a unit test. Include it after cmocka.h, and call mkstemp on `path`. */
#pragma once

#include "store/cache.h"

static char path[] = "/tmp/dbgidx-test-XXXXXX";

static inline void assert_ok(struct error *error)
{
	if (error)
		fail_msg("%s", error->message);
}

static inline struct cache *open_cache(enum cache_mode mode)
{
	struct cache *cache;

	assert_ok(cache_open(path, mode, &cache));
	return cache;
}
