/* How close a mistyped name is to a real one. */
#pragma once

enum {
	MAX_SPELLED_NAME = 128 /* a longer name is close to nothing */
};

/* The Damerau-Levenshtein distance, ignoring case; `limit` + 1 if it is greater than `limit`. */
unsigned edit_distance(const char *a, const char *b, unsigned limit);

/* The greatest distance at which a name of this length still looks like a typo. */
unsigned typo_limit(const char *name);
