/* Fetches files by build-id from $DEBUGINFOD_URLS. libdebuginfod is loaded only when asked for. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

struct fetcher;

enum fetch_kind {
	FETCH_DEBUG_INFO,
	FETCH_EXECUTABLE
};

MUST_CHECK struct error *fetcher_open(struct fetcher **fetcher);
void fetcher_close(struct fetcher *fetcher);
DEFINE_CLEANUP(struct fetcher *, fetcher_close)

/* Gives the file's path in libdebuginfod's own cache. Its build-id is not checked. */
MUST_CHECK struct error *fetch_by_build_id(struct fetcher *fetcher, enum fetch_kind kind,
                                           const char *build_id, struct arena *arena,
                                           const char **path);
