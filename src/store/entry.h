/* The rows of table `image`: one cached kernel or module each. Results are the arena's. */
#pragma once

#include "store/cache.h"

struct entry {
	struct cache *cache;
	uint32_t id; /* in that cache; never part of the output */
	uint32_t shelf;
	struct identity identity;
	uint64_t digests[PART_COUNT];
	uint64_t identity_digest;
	uint64_t symbol_count;
	uint64_t function_count;
	uint64_t inline_count;
};
typedef VEC(struct entry *) entry_vec;

/* The digits that select a build-id by its start. */
enum {
	MIN_BUILD_ID_PREFIX = 8
};

/* NULL, and damage is recorded, if there is none. */
struct entry *entry_by_id(struct cache *cache, struct arena *arena, uint32_t id);
/* NULL if there is none. */
struct entry *entry_by_build_id(struct cache *cache, struct arena *arena, const char *build_id);

/* These are sorted by release, arch, kind, name, then build-id. */
entry_vec all_entries(struct cache *cache, struct arena *arena);
entry_vec kernel_entries(struct cache *cache, struct arena *arena);
entry_vec module_entries_named(struct cache *cache, struct arena *arena, const char *name);
/* Of that release, or of none; NULL takes those of any. `name` may be NULL too. */
entry_vec module_entries_for(struct cache *cache, struct arena *arena, const char *release,
                             const char *name);
/* Those last seen at an absolute path: several, if merged caches saw different ones. */
entry_vec entries_last_at(struct cache *cache, struct arena *arena, const char *path);
/* By a whole build-id or its first digits, in either case. None if `text` is neither. */
entry_vec entries_by_digits(struct cache *cache, struct arena *arena, enum image_kind kind,
                            const char *text);

/* Sorted. */
string_vec entry_paths(const struct entry *entry, struct arena *arena);
section_vec entry_sections(const struct entry *entry, struct arena *arena);

bool has_entry(entry_vec entries, const struct entry *entry);
/* Those of `builds` that no other of them has replaced at a path. */
entry_vec current_entries(entry_vec builds, struct arena *arena);

/* Adds a line to the error's hint for each: its build-id, release, architecture and a path. */
MUST_CHECK struct error *error_list_entries(struct error *error, entry_vec entries);

/* "unknown" for NULL. */
const char *release_string(const char *release);
/* NULL is last. */
int compare_releases(const char *a, const char *b);
/* With '_' for '-', as the kernel has it. */
const char *module_name_of(struct arena *arena, const char *typed);
