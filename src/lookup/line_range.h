/*
 * The operand of `lines`:
 *
 *	[MOD:]FUNC[@SRC][:RLINE[+COUNT|-RLINE2]]
 *	[MOD:]SRC[:LINE[+COUNT|-LINE2]]
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* Whatever the text leaves out is NULL. */
struct line_range {
	const char *module;
	const char *function; /* NULL if a file is meant */
	const char *file;
	uint32_t first; /* from the function's first line, which is 0, or from 1 in a file */
	uint32_t last;  /* UINT32_MAX: to the end */
};

MUST_CHECK struct error *line_range_parse(const char *text, struct arena *arena,
                                          struct line_range *range);
