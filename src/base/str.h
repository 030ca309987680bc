/* Small things done to C strings. */
#pragma once

#include <string.h>

#include "base/buffer.h"

static inline bool streq(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

static inline bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *text, const char *suffix);

/* Shell patterns: `*`, `?` and `[...]`. */
bool is_glob(const char *text);
bool glob_matches(const char *pattern, const char *text);

/* Appends text with its control characters as \xNN, so that it cannot steer a terminal. */
void append_printable(struct buffer *out, const char *text);

/* The ending for `count` things: "" or "s". */
static inline const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}
