/* Finds the entries of a source function: of its out-of-line bodies, clones and inlined copies. */
#pragma once

#include "query/name_rows.h"
#include "query/site.h"
#include "query/suggestions.h"

struct entry_query {
	const char *name;    /* a function, an alias, a clone's full name, sys_NAME, or a glob */
	const char *file;    /* only functions defined in a file whose path ends so; or NULL */
	struct image *image; /* NULL: the images that -m chose, else the kernel and all modules */
	const char *within;  /* only copies inlined, at any depth, into this glob; or NULL */
	bool no_inlines;     /* only out-of-line bodies */
	/*
	 * Also the .part of a split function, whether out of line or inlined back. It holds lines
	 * of the function, but no call starts at it.
	 */
	bool with_split_parts;
	bool one_per_copy;           /* only the entry that DWARF names, where gcc made several */
	bool may_forget_code;        /* the caller holds nothing that target_forget_code frees */
	struct suggester *suggester; /* for no_entries_error, if a run of look-ups shares one */
};

/* What a search left out, for no_entries_error. A search adds to the counts. */
struct entry_misses {
	size_t inlined;       /* copies that `no_inlines` left out */
	size_t outside;       /* copies that `within` left out */
	size_t other_file;    /* functions that `file` left out */
	size_t not_built_in;  /* system calls that are weak stubs */
	size_t overridden;    /* weak functions that a strong definition replaced */
	size_t not_functions; /* symbols that are not entries: data, .cold parts, padding */
	size_t uncalled;      /* the bodies that find_callers sought the calls of */
};

/*
 * Appends the entries of every copy of the function, in `arena`, sorted by image, then place. Each
 * call of the function executes exactly one of them. `misses` may be NULL.
 */
void find_entries(struct target *target, const struct entry_query *query, struct arena *arena,
                  site_vec *sites, struct entry_misses *misses);

/* Returns whether it wants more entries. */
typedef bool entry_visitor(const struct site *entry, void *context);

/* The same entries for one name in one image, in no order and possibly with duplicates. */
void visit_entries(const struct name_rows *rows, entry_visitor *visit, void *context);

/* Why find_entries found nothing, with suggestions. */
RETURNS_ERROR struct error *no_entries_error(struct target *target, const struct entry_query *query,
                                             const struct entry_misses *misses);
