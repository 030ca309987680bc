/* Indexes in memory, for one query, the files that -k and -m name and that the cache lacks. */
#pragma once

#include "cli/selection.h"
#include "target/snapshot.h"

/* Set the first two members, and leave the rest 0. */
struct uncached {
	struct cache *cache;       /* borrowed */
	string_vec only_functions; /* as in struct add_request */

	struct cache *scratch; /* NULL until a file is indexed */
	struct arena arena;
	string_vec kernel_paths;
	const char *quick_kernel; /* the last -k that was indexed too fast for a note */
};

/* Appends an item for each -k, or for each -m. They live until uncached_free. */
MUST_CHECK struct error *resolve_operands(struct uncached *uncached,
                                          const struct selection *selection, enum image_kind kind,
                                          wanted_vec *all);
/* Indexes the kernels again without `only_functions`. No snapshot may be open. */
MUST_CHECK struct error *index_all_units(struct uncached *uncached);
void uncached_free(struct uncached *uncached);
