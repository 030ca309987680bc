/* Hints for a name that was not found: similar names, and other kernels or modules that have it. */
#pragma once

#include "target/target.h"

/* Shared by a run of look-ups in one target. Start with { 0 }. */
struct suggester {
	bool with_data;  /* suggest data symbols too, not only code */
	bool is_off;     /* no hint would be shown */
	unsigned misses; /* only the first few get similar names, to keep a long run fast */
};

/*
 * A hint for error_hint, of one or two lines, or NULL if there is nothing to say. `only` is the
 * image that was searched, or NULL for all. The string lives as long as the target.
 */
const char *suggest_names(struct suggester *suggester, struct target *target, struct image *only,
                          const char *name);
