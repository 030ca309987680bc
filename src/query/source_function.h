/* Groups the copies of a function by the source line that defines it. Results are in `arena`. */
#pragma once

#include "query/site.h"
#include "query/source_path.h"

/* Functions that one macro defines share a line, and count as one. */
struct source_function {
	const char *name;
	const struct source_file *file;
	uint32_t line;
	site_vec copies; /* their entries, and those of .parts; by image, then body */
};
typedef VEC(struct source_function) source_function_vec;

/* Lines `first` to `last`; if `only` is not NULL, just those of them that it lists, ascending. */
struct line_set {
	uint32_t first;
	uint32_t last;
	const u32_vec *only;
};
#define ALL_LINES ((struct line_set){ 0, UINT32_MAX, NULL })

/* Whether the set has one of the lines `first` to `last`. */
bool line_set_overlaps(struct line_set set, uint32_t first, uint32_t last);

/* Groups entries by their function's file and line. It is an error if none has debug info. */
MUST_CHECK struct error *functions_of_entries(const site_vec *entries, struct arena *arena,
                                              source_function_vec *functions);

/* The function's entries: its copies, without the .parts that those call. */
site_vec function_entries(const struct source_function *function, struct arena *arena);

/* The file's functions that may contain these lines, and `margin` more functions on each side. */
source_function_vec functions_of_file(const struct file_copies *file, struct line_set lines,
                                      size_t margin, struct arena *arena);
