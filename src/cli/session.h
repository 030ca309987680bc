/* What every query does first: open the cache, and turn -k and -m into targets. */
#pragma once

#include "cli/selection.h"
#include "target/target.h"

struct session {
	VEC(struct target *) targets; /* at least one; by release, then arch, then build-id */
	bool several; /* the options asked for several kernels, however many matched */
	struct session_state *state;
};

/*
 * Opens the cache for reading, and indexes in memory any file that is named by path, or by
 * `running`, and is not cached. An open session blocks writers, so read all input before it and
 * write output after it.
 */
MUST_CHECK struct error *session_open(struct session *session, const struct common_options *common,
                                      const struct selection *selection);
/* Unlocks the cache, and returns the first corruption found. What was read stays valid. */
MUST_CHECK struct error *session_finish(struct session *session);
/* Frees the targets. Safe on { 0 }, and needed after a failed session_open too. */
void session_close(struct session *session);
