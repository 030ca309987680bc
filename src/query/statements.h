/*
 * Where source statements begin in the code: the line table's is_stmt rows. Results are in `arena`.
 */
#pragma once

#include "query/source_function.h"

struct statements {
	/* By image, body, place, then view. Each belongs to the copy that has its variables. */
	site_vec sites;
	/*
	 * The line of the opening brace, or 0. Like the function's first line, it means the entry.
	 */
	uint32_t opening_line;
};

/* The statements of each copy of the function, without those of functions inlined into it. */
struct statements function_statements(const struct source_function *function, struct arena *arena);

/*
 * The statements on these lines by the line table alone. It is for code that none of the file's
 * functions has: assembly, or an included fragment.
 */
site_vec statements_outside_functions(const struct file_copies *file, struct line_set lines,
                                      struct arena *arena);

#define END_OF_FUNCTION UINT32_MAX

/* The first of a function's ascending statement lines that is after `line`, or END_OF_FUNCTION. */
uint32_t next_statement_line(const u32_vec *lines, uint32_t line);

/* Whether two instances of a body are of functions that start on the same line of one file. */
bool same_definition(struct image *image, const struct body *body, uint32_t a, uint32_t b);

/*
 * Whether is_stmt rows are where statements begin, in source order, as with gcc's
 * -gstatement-frontiers. Other compilers set is_stmt on any instruction whose line differs from
 * that of the one before, however they were reordered.
 */
bool has_statement_frontiers(struct image *image, const struct body *body);
