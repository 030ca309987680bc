/* Finds the line that has a statement in another kernel's version of the same function. */
#pragma once

#include "query/source.h"
#include "query/source_function.h"

/* What a line is known by: its text, a function that it inlines, or a variable it declares. */
struct line_key {
	const char *name;
	uint32_t line;
};
typedef VEC(struct line_key) line_key_vec;

/* Lines count from the function's first, which is 0. */
struct function_outline {
	line_key_vec keys; /* by name, then line */
	u32_vec with_code; /* ascending */
	string_vec text; /* the function's lines without comments; empty if only facts are known */
};

/* From `text`, the whole file, unless that is empty; else from the debug info. In `arena`. */
struct function_outline outline_function(const struct source_function *function,
                                         const string_vec *text, struct arena *arena);

struct line_match {
	enum {
		LINE_FOUND,    /* the statement is on `line` */
		LINE_REPLACED, /* its text is nowhere; `line` is in its place, or 0 */
		LINE_UNKNOWN   /* the lines around it changed, and nothing tells where it went */
	} kind;
	uint32_t line;
};

/* Both outlines must be made from text, or both from the debug info. */
struct line_match match_line(const struct function_outline *before, uint32_t line,
                             const struct function_outline *after);

bool outline_has_code(const struct function_outline *outline, uint32_t line);
