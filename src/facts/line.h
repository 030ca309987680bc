/* The line table. */
#pragma once

#include "facts/place.h"

/*
 * A row applies up to the next row's place. Of several rows at one place, the last describes the
 * instruction; the others are statements that begin there and have no code of their own.
 */
struct line_row {
	place_t place;
	uint32_t file;
	uint32_t line;
	uint16_t view; /* statements only: its location view number */
	bool is_statement;
	bool ends_prologue; /* statements only */
};
typedef VEC(struct line_row) line_vec;
