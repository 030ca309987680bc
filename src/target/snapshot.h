/* One query's view of the cache: it turns -k and -m into targets, and owns them. */
#pragma once

#include "store/cache.h"
#include "target/target.h"

struct snapshot;

typedef VEC(struct target *) target_vec;

/* One -k or -m. */
struct wanted {
	const char *text;     /* as it was typed */
	const char *build_id; /* the file's, if `text` is a path; else NULL */
	string_vec modules;   /* of a kernel: the build-ids of those that were indexed with it */
};
typedef VEC(struct wanted) wanted_vec;

struct request {
	wanted_vec kernels;
	wanted_vec modules;
	string_vec prefixes; /* the MOD: of each question; NULL for one that has none */
	bool all_kernels;
};

/*
 * Starts a read transaction. `scratch` holds the files that were indexed for this query alone, and
 * may be NULL. `only_functions` is what they were indexed with: see some_units.h. Both caches must
 * outlive the snapshot.
 */
struct snapshot *snapshot_open(struct cache *cache, struct cache *scratch,
                               string_vec only_functions);
/* At least one target; by release, then arch, then build-id. */
MUST_CHECK struct error *snapshot_select(struct snapshot *snapshot, const struct request *request,
                                         target_vec *targets);

/* All that snapshot_select gave, of which this target is one, or a variant of one. */
target_vec targets_chosen_with(struct target *target);

/* Whether snapshot_finish will fail, by what was read so far. */
bool snapshot_has_failed(const struct snapshot *snapshot);
/* The next thing that was left out of the answers, which the caller now owns; or NULL. */
MUST_CHECK struct error *snapshot_next_note(struct snapshot *snapshot);

/*
 * Ends the transaction. It fails if a cache was corrupt, or if an answer depended on units that
 * were not indexed. What was read stays valid.
 */
MUST_CHECK struct error *snapshot_finish(struct snapshot *snapshot);
/* Whether snapshot_finish failed only for lack of those units. */
bool snapshot_needs_all_units(const struct snapshot *snapshot);
void snapshot_close(struct snapshot *snapshot);
