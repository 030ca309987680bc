/* Source files as a user names them: SRC in a spec, or in an operand of `lines`. */
#pragma once

#include "target/target.h"

/*
 * Whether a word is a source file rather than a function, whose symbol may have dots too.
 * `wants_lines` says that source lines are asked for, which is the only use of a file.
 */
bool names_source_file(const char *word, bool wants_lines);

/* Whether `suffix` is the last whole components of a path from the debug info. */
bool path_matches(const char *path, const char *suffix);

/* The files that match `suffix` in a scope from search_scope, in `arena`. */
file_hit_vec find_source_files(struct target *target, const image_vec *scope, const char *suffix,
                               struct arena *arena);

/* One source file, in each image that was built from it. */
struct file_copies {
	struct image *image; /* the one that `file` belongs to */
	const struct source_file *file;
	file_hit_vec hits;
};

/*
 * Chooses one of the files that `name` matched. Files without code are ignored, and an exact path
 * is preferred to a longer one that ends in it. If several remain, the error lists them.
 */
MUST_CHECK struct error *choose_file(const file_hit_vec *hits, const char *name,
                                     struct arena *arena, struct file_copies *chosen);
