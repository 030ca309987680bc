/* A pipe's contents in a temporary file, since ELF files and packages are read more than once. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/*
 * Copies all that `fd` gives to a file in $TMPDIR that has no name, and so vanishes however the
 * process ends. Sets `path`, in `arena`, to a path by which this process can open it.
 */
MUST_CHECK struct error *spool(int fd, struct arena *arena, const char **path);

/* Whether a path is, or is a member of, such a file. It means nothing to another process. */
bool is_spooled(const char *path);
