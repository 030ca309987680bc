/* Single files, for queries that name one by its path. A file may be compressed. */
#pragma once

#include "store/cache.h"

/* Reads only the build-id, in a few small reads even for a vmlinux. The error names the file. */
MUST_CHECK struct error *ingest_build_id(const char *path, struct arena *arena,
                                         const char **build_id);

/* The whole identity of a kernel or module, with the ranks of what the file holds. */
MUST_CHECK struct error *ingest_identify(const char *path, struct arena *arena,
                                         struct identity *identity);

/*
 * Indexes a kernel or module, and the separate debug file that it names, on all cores.
 * `only_functions` is as in struct add_request.
 */
MUST_CHECK struct error *ingest_file(struct cache *cache, const char *path,
                                     string_vec only_functions);
