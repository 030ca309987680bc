/* The lines of a C or assembly file: which of them hold code, and which match a pattern. */
#pragma once

#include "base/vec.h"

/* The same lines in `arena`, with blanks in place of comments and of what is inside quotes. */
string_vec without_comments(const string_vec *lines, struct arena *arena);

/* In `arena`. */
const char *without_blanks(const char *text, struct arena *arena);

/* For a line from without_comments: false if it has only blanks and braces, or is a directive. */
bool may_hold_statement(const char *line);

/*
 * The line of a function's closing brace in `code`, from without_comments. The debug info has only
 * the function's first line and that of its last statement.
 */
uint32_t function_last_line(const string_vec *code, uint32_t first, uint32_t last_statement);

/* The numbers, ascending, of the lines that a glob matches in full. Whitespace is ignored. */
u32_vec source_matches(const string_vec *lines, const char *pattern, struct arena *arena);
