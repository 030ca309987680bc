/* Helpers for the look-ups by name of target/target.h. */
#pragma once

#include "base/str.h"
#include "target/target.h"

/* For a name as a user gives it, which may be a glob. */
static inline enum match match_for(const char *name)
{
	return is_glob(name) ? MATCH_GLOB : MATCH_EXACT;
}

/* Whether a look-up of `pattern` would find `name`. */
static inline bool name_matches(enum match match, const char *pattern, const char *name)
{
	if (match == MATCH_GLOB)
		return glob_matches(pattern, name);
	return match == MATCH_PREFIX ? starts_with(name, pattern) : streq(name, pattern);
}

static inline symbol_hit_vec symbols_named(struct image *image, enum match match, const char *name)
{
	return target_symbols(image->target, image, match, name);
}
