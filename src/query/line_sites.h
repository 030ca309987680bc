/* Finds the sites of source lines: one for each execution of a line, on a statement boundary. */
#pragma once

#include "query/source.h"
#include "query/source_function.h"

/* Which lines a spec means. */
struct line_query {
	uint32_t line;       /* counted from the function's first line, or from 1 in a file */
	const char *pattern; /* if not NULL, every line that matches it instead */
	bool is_every_line;  /* of a function. Lines that share an instruction each have a site */
	const struct sources *sources;
	string_vec *notes; /* gets one if lines that match the pattern have no code */
};

/*
 * Both append to `sites`, in `arena`. Finding nothing is an error, which names the nearest lines
 * that have code.
 */

/* FUNC:RLINE and FUNC;PATTERN, given the entries of the function's copies. */
MUST_CHECK struct error *function_line_sites(const site_vec *entries, struct line_query query,
                                             struct arena *arena, site_vec *sites);
/* FILE:LINE and FILE;PATTERN, given the files that FILE, `name`, matches. */
MUST_CHECK struct error *file_line_sites(const file_hit_vec *files, const char *name,
                                         struct line_query query, struct arena *arena,
                                         site_vec *sites);

/*
 * The sites of these lines among some of function_statements' sites, which it reorders. Lines that
 * share an instruction each have a site there. In `arena`.
 */
site_vec sites_by_line(site_vec *statements, struct line_set lines, struct arena *arena);
