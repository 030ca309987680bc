/*
 * Transactions, and how work on a cache fails.
 *
 * The first failure sticks: later reads find nothing and later writes do nothing, until
 * cache_error or cache_end takes it. So a job does all of its work, and checks once.
 */
#pragma once

#include "store/cache.h"

/* Every read belongs in a transaction, as another process may migrate the file between two. */
void cache_begin_read(struct cache *cache);
void cache_begin_write(struct cache *cache);
/* Commits, unless something failed: then it rolls back, and gives cache_error. */
MUST_CHECK struct error *cache_end(struct cache *cache);

/* Records that the contents are wrong. */
void cache_corrupt(struct cache *cache, const char *format, ...) PRINTF_LIKE(2, 3);
bool cache_has_failed(const struct cache *cache);
/* Takes the first failure, which the caller now owns; or NULL. */
MUST_CHECK struct error *cache_error(struct cache *cache);
