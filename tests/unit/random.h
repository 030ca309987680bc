/* Random input for property tests. It is the same in every run. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"

/* From 0 to `limit` - 1. */
static inline unsigned random_below(size_t limit)
{
	static unsigned seed = 1;

	return (unsigned)((size_t)rand_r(&seed) % limit);
}

/* From `least` to `most` of these letters. */
static inline const char *random_text(struct arena *arena, const char *letters, unsigned least,
                                      unsigned most)
{
	unsigned length = least + random_below(most - least + 1);
	char *text = arena_array(arena, char, length + 1);

	for (unsigned i = 0; i < length; i++)
		text[i] = letters[random_below(strlen(letters))];
	return text;
}
