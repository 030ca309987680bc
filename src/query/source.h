/* Source text, which the cache does not hold: it comes from the folders given with -s. */
#pragma once

#include "target/target.h"

struct sources {
	string_vec folders;
};

enum {
	MAX_SOURCE_SIZE = 256 << 20
};

/*
 * Reads one of an image's files. Sets `lines`, in `arena`:
 * line N is item N - 1, without its line ending. Each folder is searched
 * for the file's whole path, then for the path without its first component, and so on. The file
 * must match its checksum if the compiler recorded one.
 */
MUST_CHECK struct error *source_read(const struct sources *sources, struct image *image,
                                     const struct source_file *file, struct arena *arena,
                                     string_vec *lines);

/* The numbers, ascending, of the lines that a glob matches in full. Whitespace is ignored. */
u32_vec source_matches(const string_vec *lines, const char *pattern, struct arena *arena);
