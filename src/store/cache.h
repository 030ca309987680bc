/* The SQLite file: opening it, and putting facts in. One thread uses a handle at a time. */
#pragma once

#include "base/error.h"
#include "facts/image.h"

struct cache;

enum cache_mode {
	CACHE_READ,   /* never creates or changes a file; a missing one is an empty cache */
	CACHE_WRITE,  /* creates the file and its folder, or migrates an older format */
	CACHE_DRAFT,  /* the same, without a journal: for a file that a failure discards */
	CACHE_MEMORY, /* for files that a query names by path; `path` is ignored */
};

MUST_CHECK struct error *cache_open(const char *path, enum cache_mode mode, struct cache **cache);
void cache_close(struct cache *cache);
DEFINE_CLEANUP(struct cache *, cache_close)

/* Frees the pages that SQLite keeps in memory. They are read again if need be. */
void cache_forget_pages(struct cache *cache);

/* For messages. */
const char *cache_path(const struct cache *cache);

/*
 * Whether `path` leads to the cache's own file. Nothing else in the process may open that: closing
 * it would drop SQLite's locks. Any thread may ask.
 */
bool cache_is_at(const struct cache *cache, const char *path);

/* The ranks of the parts that are stored for a build-id: all 0 if it is unknown. */
MUST_CHECK struct error *cache_ranks(struct cache *cache, const char *build_id,
                                     uint8_t ranks[PART_COUNT]);

/* One file that `add` met. */
struct addition {
	const char *path; /* absolute; "PACKAGE!MEMBER" for a member; NULL for a pipe */
	/* With only its identity, and every rank 0, if the cache had all that the file holds. */
	const struct image_facts *facts;
	bool completes; /* parts were left out because the cache had them */
	bool replaces;  /* also parts of the same rank, whichever indexer made them */
	/* Set by cache_store. */
	enum {
		ADDITION_NEW,
		ADDITION_UPGRADED,
		ADDITION_KNOWN,
		/* `rm` took the image that the facts were to complete: index the whole file. */
		ADDITION_VANISHED
	} outcome;
};

/* Stores all of them, or none, in one transaction. */
MUST_CHECK struct error *cache_store(struct cache *cache, struct addition *additions, size_t count);

/* Which kernel the modules of one `add` belong to, where the release alone cannot tell. */
struct module_binding {
	const char *kernel_build_id;
	const char *module_build_id;
};

MUST_CHECK struct error *cache_bind_modules(struct cache *cache,
                                            const struct module_binding *bindings, size_t count);

/*
 * Fails, and lists the builds, if a cached module could belong to several cached kernels and is
 * bound to none.
 */
MUST_CHECK struct error *cache_check_membership(struct cache *cache, const char *module_build_id);

/* The build-id of the one cached kernel that a -k other than a path names. The caller frees it. */
MUST_CHECK struct error *cache_find_kernel(struct cache *cache, const char *name, char **build_id);
