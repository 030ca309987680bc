/* The SQLite file: opening it, and putting facts in. One thread uses a handle at a time. */
#pragma once

#include "base/error.h"
#include "facts/image.h"

struct cache;

enum cache_mode {
	CACHE_READ,   /* never creates or changes a file; a missing one is an empty cache */
	CACHE_WRITE,  /* creates the file, and its folder */
	CACHE_MEMORY, /* for files that a query names by path; `path` is ignored */
};

MUST_CHECK struct error *cache_open(const char *path, enum cache_mode mode, struct cache **cache);
void cache_close(struct cache *cache);
DEFINE_CLEANUP(struct cache *, cache_close)

/* The ranks of the parts that are stored for a build-id: all 0 if it is unknown. */
MUST_CHECK struct error *cache_ranks(struct cache *cache, const char *build_id,
                                     uint8_t ranks[PART_COUNT]);

/* One file that `add` met. */
struct addition {
	const char *path; /* absolute; "PACKAGE!MEMBER" for a member of a package */
	/* With only its identity, and every rank 0, if the cache had all that the file holds. */
	const struct image_facts *facts;
	/* Set by cache_store. */
	enum {
		ADDITION_NEW,
		ADDITION_UPGRADED,
		ADDITION_KNOWN
	} outcome;
};

/* Stores all of them, or none, in one transaction. */
MUST_CHECK struct error *cache_store(struct cache *cache, struct addition *additions, size_t count);

/* Which kernel the modules of one `add` belong to, where the release alone cannot tell. */
struct membership {
	const char *kernel_build_id;
	const char *module_build_id;
};

MUST_CHECK struct error *cache_bind_modules(struct cache *cache, const struct membership *members,
                                            size_t count);
