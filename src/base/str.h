/* Helpers for C strings. */
#pragma once

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"

static inline bool streq(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

static inline bool starts_with(const char *string, const char *prefix)
{
	return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *string, const char *suffix);

/* Moves `*text` past `prefix`, if it starts with that. */
static inline bool skip_text(const char **text, const char *prefix)
{
	if (!starts_with(*text, prefix))
		return false;
	*text += strlen(prefix);
	return true;
}

/* In place, as the kernel spells the name of a module. Returns `name`. */
char *dashes_to_underscores(char *name);

#define HEX_DIGITS "0123456789abcdefABCDEF"

static inline bool is_identifier_char(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

static inline struct bytes bytes_of_string(const char *string)
{
	return (struct bytes){ (const uint8_t *)string, strlen(string) };
}

static inline bool bytes_start_with(struct bytes text, const char *prefix)
{
	return text.size >= strlen(prefix) && memcmp(text.data, prefix, strlen(prefix)) == 0;
}

static inline bool bytes_equal_string(struct bytes text, const char *string)
{
	return text.size == strlen(string) && bytes_start_with(text, string);
}

/* All but the first `count`, which it must have. */
static inline struct bytes bytes_after(struct bytes text, size_t count)
{
	return (struct bytes){ text.data + count, text.size - count };
}

/* Shell patterns: `*`, `?` and `[...]`. */
bool is_glob(const char *string);
bool glob_matches(const char *pattern, const char *string);

/* Appends a string with its control characters as \xNN, so that it is safe for a terminal. */
void append_printable(struct buffer *out, const char *string);

/* Appends a string as a literal of C or bpftrace, in ASCII and with its quotes. */
void append_c_string(struct buffer *out, const char *string);

/* The ending for `count` things: "" or "s". */
static inline const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}
