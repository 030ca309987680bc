/* Splits text into lines, whatever system or serial console ended them. */
#pragma once

#include "base/vec.h"

#define BYTE_ORDER_MARK "\ufeff" /* in UTF-8 */

struct text_line {
	struct bytes text;
	struct bytes ending; /* any number of CRs, then LF if there is one */
};

/* Takes the first line off `rest`. False if nothing is left. */
bool take_line(struct bytes *rest, struct text_line *line);

/* A line of a file of specs or definitions. */
struct numbered_line {
	const char *text; /* without its line ending and surrounding blanks */
	size_t number;
	bool is_indented; /* blanks were taken off its start */
};
typedef VEC(struct numbered_line) numbered_line_vec;
