/* Source text, which the cache does not hold: it comes from the folders given with -s. */
#pragma once

#include "target/target.h"

struct sources {
	string_vec folders;
};

/*
 * Reads one of an image's files. Sets `lines`, in `arena`: line N is item N - 1, without its line
 * ending. Each folder is searched for the file's whole path, then for the path without its first
 * component, and so on.
 *
 * The file must match its checksum if the compiler recorded one. Otherwise its tree must not be of
 * another series than the kernel, and its lines must agree with the debug info. Of several such
 * files, the one from the tree with the kernel's own version is taken.
 */
MUST_CHECK struct error *source_read(const struct sources *sources, struct image *image,
                                     const struct source_file *file, struct arena *arena,
                                     string_vec *lines);
