/* The types that some chunks lead to. Images share types, so this is how unused ones are found. */
#pragma once

#include "store/db.h"

/* Start with { .cache = cache }. Corruption is recorded in the cache. */
struct type_walk {
	struct cache *cache;
	bool skips_corrupt_chunks;
	struct map reached;
	/* If set, each type that is reached for the first time is copied to `records`. */
	struct arena *arena;
	type_record_vec records;
};

void type_walk_chunk(struct type_walk *walk, const struct chunk *chunk);
void type_walk_free(struct type_walk *walk);
