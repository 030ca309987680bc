/* Expands a path on the command line to the files below it. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct found_file {
	const char *shown; /* for messages: starts with the path as given */
	const char *path;  /* absolute, without links */
	uint64_t size;
	bool is_named; /* on the command line, rather than found in a folder */
};
typedef VEC(struct found_file) found_file_vec;

typedef void walk_failure(void *context, const char *shown, struct error *error);

/*
 * Appends a file, or all files below a folder, in no order. Inside a folder, symlinks to files are
 * followed and symlinks to folders are not, since /lib/modules/RELEASE/source points to a whole
 * source tree. Returns true if `path` is a folder.
 */
bool walk_path(const char *path, struct arena *arena, found_file_vec *files, walk_failure *fail,
               void *context);
