/* All of `add`: files, folders, packages, other caches and build-ids to fetch, into one cache. */
#pragma once

#include "store/cache.h"

struct add_progress {
	size_t done;
	size_t total; /* 0 while packages are being read, as it is not known */
	const char *current;
};

struct add_request {
	string_vec paths;
	string_vec build_ids; /* to fetch through debuginfod; lower-case hex */
	const char *kernel;   /* the modules' kernel, as -k names it; or NULL */
	bool kernel_is_path;
	unsigned jobs; /* 0: all cores */
	/* May be NULL. Any thread calls it, one at a time. */
	void (*show_progress)(struct add_progress progress);
};

/* Of a kernel or module, however many files it came in. A later one outranks an earlier. */
enum outcome {
	OUTCOME_NONE,
	OUTCOME_KNOWN,
	OUTCOME_UPGRADED,
	OUTCOME_ADDED,
	OUTCOME_COUNT
};

struct added_image {
	struct identity identity; /* as the cache now has it */
	enum outcome outcome;
};

struct add_failure {
	const char *path;
	struct error *error; /* names the path */
};

/* Nothing in it depends on timing. { 0 } is empty. */
struct add_result {
	struct arena arena;
	VEC(struct added_image) images; /* kernels, then modules; not those of merged caches */
	size_t counts[OUTCOME_COUNT];
	VEC(struct add_failure) failures; /* by path */
	string_vec notes;
};

/* An input's failure goes into the result; the error here is one that stopped the whole job. */
MUST_CHECK struct error *ingest_add(struct cache *cache, const struct add_request *request,
                                    struct add_result *result);
void add_result_free(struct add_result *result);
