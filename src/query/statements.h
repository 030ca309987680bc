/* Where the statements of the source begin in the code. All memory is the arena's. */
#pragma once

#include "query/source_function.h"

struct statements {
	/* By image, body, place, then view. Each belongs to the copy that has its variables. */
	site_vec sites;
	/* The line of the opening brace, which like the function's first means its entry; or 0. */
	uint32_t opening_line;
};

/* Those of the function itself in each of its copies, not of the functions inlined there. */
struct statements function_statements(const struct source_function *function, struct arena *arena);

/* Those on lines that no function of the file accounts for: assembly, or included fragments. */
site_vec loose_statements(const struct file_copies *file, struct line_set lines,
                          struct arena *arena);

/* Whether two instances of a body are of functions that start on the same line of one file. */
bool same_definition(struct image *image, const struct body *body, uint32_t a, uint32_t b);

/*
 * Whether the compiler marked where each statement begins, in the order of the source, as gcc
 * does. Others flag any instruction whose line differs from the last one's, however reordered.
 */
bool has_statement_frontiers(struct image *image, const struct body *body);
