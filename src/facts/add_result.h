/* What `add` did. ingest/ fills it in, and output/ prints it. */
#pragma once

#include "base/error.h"
#include "facts/image.h"

/* What happened to a kernel or module. If several files hold it, the highest value counts. */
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

/* The contents and their order do not depend on thread timing. { 0 } is empty. */
struct add_result {
	struct arena arena;
	VEC(struct added_image) images; /* kernels, then modules; not those of merged caches */
	size_t counts[OUTCOME_COUNT];
	VEC(struct add_failure) failures; /* by path */
	string_vec notes;
};
