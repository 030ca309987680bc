/* The files that a path on the command line stands for. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct found_file {
	const char *shown; /* as the user would spell it */
	const char *path;  /* absolute, without links */
	uint64_t size;
	bool is_named; /* on the command line, rather than met in a folder */
};
typedef VEC(struct found_file) found_file_vec;

typedef void walk_failure(void *context, const char *shown, struct error *error);

/*
 * Appends a file, or all below a folder, in no order. Inside a folder, links to files are followed
 * and links to folders are not: /lib/modules/RELEASE/source would lead far afield.
 * True if `path` is a folder.
 */
bool walk_path(const char *path, struct arena *arena, found_file_vec *files, walk_failure *fail,
               void *context);
