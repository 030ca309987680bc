/* The `add` command's work: puts files, folders, packages and other caches into one cache. */
#pragma once

#include "facts/add_result.h"
#include "store/cache.h"

/* In bytes of input on disk, since a package does not say how many members it has. */
struct add_progress {
	uint64_t done;
	uint64_t total; /* grows only if a file has to be read again */
	const char *current;
};

struct add_request {
	string_vec paths;
	string_vec build_ids; /* to fetch through debuginfod; lower-case hex */
	const char *kernel;   /* the modules' kernel, as -k names it; or NULL */
	bool kernel_is_path;
	bool reindex; /* also index the parts that the cache has from an equally good file */
	/* If there are any, a kernel gets DWARF_OF_SOME_UNITS. Only for a cache in memory. */
	string_vec only_functions;
	unsigned jobs; /* 0: all cores */
	/* May be NULL. Any thread calls it, one at a time. */
	void (*show_progress)(struct add_progress progress);
};

/* A file that fails is listed in the result. An error is returned only if all work stopped. */
MUST_CHECK struct error *ingest_add(struct cache *cache, const struct add_request *request,
                                    struct add_result *result);
void add_result_free(struct add_result *result);
