/*
 * Finds sites that fire for other lines too. Where two blocks end in the same code, gcc keeps one
 * copy (cross-jumping, tail merging), and the line table names only that copy's lines.
 */
#pragma once

#include "query/site.h"

/* Lines that have no code of their own, because the line before them jumps to another's. */
struct merged_tail {
	uint32_t first;
	uint32_t last;
	const struct merged_tail *next;
};

/*
 * `statements` are all those of one copy of a function, by place, then view, and `sites` are some
 * of them. Sets `merged_tails` in each site, in `arena`.
 */
void find_merged_tails(const site_vec *statements, site_vec *sites, struct arena *arena);

/*
 * A warning for the sites that have merged tails, in `arena`; NULL if none has. With `is_relative`,
 * lines count from their function's first.
 */
const char *merged_tails_note(const site_vec *sites, bool is_relative, struct arena *arena);
