/* Names to sites: a name means the source function, wherever its code went. */
#pragma once

#include "query/site.h"
#include "query/suggestions.h"

struct entry_query {
	const char *name;    /* a function, an alias, a clone's full name, sys_NAME, or a glob */
	const char *file;    /* only functions defined in a file whose path ends so; or NULL */
	struct image *image; /* NULL: the images that -m chose, else the kernel and all modules */
	const char *within;  /* only copies inlined, at any depth, into this glob; or NULL */
	bool no_inlines;     /* only out-of-line bodies */
	/*
	 * Also the pieces that the compiler split off, out of line or inlined back. They hold lines
	 * of the function, but no call starts at them.
	 */
	bool with_split_parts;
	struct suggester *suggester; /* for no_entries_error, if a run of look-ups shares one */
};

/* What a search passed over. Each is added to. */
struct entry_misses {
	size_t inlined;       /* copies that `no_inlines` left out */
	size_t outside;       /* copies that `within` left out */
	size_t other_file;    /* functions that `file` left out */
	size_t not_built_in;  /* system calls that are weak stubs */
	size_t overridden;    /* weak functions whose code no symbol leads to */
	size_t not_functions; /* symbols that are no entry: data, cold pieces, padding */
};

/*
 * Appends the entries of every copy of the function, in `arena`, sorted by image, then place.
 * One call of the function passes exactly one of them. `misses` may be NULL.
 */
void find_entries(struct target *target, const struct entry_query *query, struct arena *arena,
                  site_vec *sites, struct entry_misses *misses);

/* Applies a query's `within` and `no_inlines` to sites that were found by other means. */
void keep_wanted_copies(struct target *target, const struct entry_query *query, site_vec *sites);

/* Why find_entries found nothing, with near matches and where else the name is. */
RETURNS_ERROR struct error *no_entries_error(struct target *target, const struct entry_query *query,
                                             const struct entry_misses *misses);

/* By image, place, name, then instance. */
int compare_sites(const void *a, const void *b);

/* Whether SRC in a spec means this source file: it is the path's last components. */
bool path_matches(const char *path, const char *suffix);
