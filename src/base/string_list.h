/* Lists of borrowed C strings: searching them, sorting them, and joining them for a message. */
#pragma once

#include "base/buffer.h"
#include "base/vec.h"

bool ends_with_any(const char *string, string_vec suffixes);

/* Sorts, and removes duplicates. */
void sort_unique_strings(string_vec *strings);

/* Appends "a, b, c and 2 more", with at most `most` of them named. */
void append_string_list(struct buffer *out, const string_vec *strings, size_t most);
