/* The back end of `lines`: which lines of a function or a file can be probed. */
#pragma once

#include "kernel/refusal.h"
#include "lookup/line_range.h"
#include "query/site.h"
#include "query/source.h"

struct line_listing {
	const char *function; /* NULL if a file was asked for */
	struct image *image;
	const struct source_file *file;
	uint32_t base;  /* what a spec's numbers count from: the function's first line, or 0 */
	uint32_t first; /* the lines to show; all numbers here count from 1 in the file */
	uint32_t last;
	u32_vec lines;          /* those of them that have code, ascending */
	enum refusal *refusals; /* for each of `lines`: ACCEPTED if one of its sites is */
	string_vec text;        /* the whole file, once line_listing_read_source has found it */
};
typedef VEC(struct line_listing) line_listing_vec;

/* Sets `listings`, which live as long as the target: one for each function, or the file's. */
MUST_CHECK struct error *list_lines(struct target *target, const struct line_range *range,
                                    line_listing_vec *listings);

/* What to tell the user of the lines that the kernel refuses: one note for each reason. */
string_vec describe_refused_lines(const struct line_listing *listing, struct arena *arena);

/* Sets `text`, and moves `last` to where the function or the file ends if the range allows. */
MUST_CHECK struct error *line_listing_read_source(struct line_listing *listing,
                                                  const struct sources *sources,
                                                  struct arena *arena);
