/* The line table. */
#pragma once

#include "facts/place.h"

/*
 * A row holds up to the next row's place. Of several at one place the last describes the
 * instruction; the others are statements that begin there and need no code of their own.
 */
struct line_row {
	place_t place;
	uint32_t file;
	uint32_t line;
	uint16_t view; /* of a statement: its position among the compiler's rows at this place */
	bool is_statement;
	bool ends_prologue; /* statements only */
};
typedef VEC(struct line_row) line_vec;
