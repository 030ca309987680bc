/* Lists of C strings, as sets and in messages. The strings stay their owner's. */
#pragma once

#include "base/buffer.h"
#include "base/vec.h"

/* Sorts, and drops repeats. */
void sort_unique_strings(string_vec *texts);

/* Appends "a, b, c and 2 more", with at most `most` of them named. */
void append_string_list(struct buffer *out, const string_vec *texts, size_t most);
