/* What to tell a user whose name was not found: similar names, and where else that one is. */
#pragma once

#include "target/target.h"

/* One for a run of look-ups in a target; { 0 } is ready. */
struct suggester {
	bool with_data;  /* suggest data symbols too, not only code */
	unsigned misses; /* only the first few get similar names, which keeps a long run fast */
};

/*
 * A hint for error_hint, of one or two lines, or NULL if there is nothing to say. `only` is the
 * image that was searched, or NULL for all. The text lives as long as the target.
 */
const char *suggest_names(struct suggester *search, struct target *target, struct image *only,
                          const char *name);
