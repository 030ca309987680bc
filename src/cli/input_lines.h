/* The text files that commands read: specs, definitions and pasted logs. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/text_lines.h"

/* What a message calls a file. "-" is standard input. */
const char *input_name(const char *path);
/* By its byte order mark. */
bool is_utf16(struct bytes text);
/* Fills an empty buffer with a file's bytes; with UTF-8 if it has UTF-16's byte order mark. */
MUST_CHECK struct error *read_input_text(const char *path, struct buffer *text);
/* Appends the lines of such a file, in `arena`, except blank ones and # comments. */
MUST_CHECK struct error *read_input_lines(const char *path, struct arena *arena,
                                          numbered_line_vec *lines);
