/* What every query does first: open the cache, and turn -k and -m into targets. */
#pragma once

#include "cli/selection.h"
#include "target/target.h"

struct session {
	VEC(struct target *) targets; /* at least one; by release, then arch, then build-id */
	bool several;     /* the options asked for several kernels, however many matched */
	size_t unwritten; /* what session_offer_output last left in the buffer */
	struct session_state *state;
};

/*
 * Opens the cache for reading, and indexes in memory any file that is named by path, or by
 * `running`, and is not cached. An open session blocks writers, so read all input before it and
 * write output after it, or through session_offer_output.
 */
MUST_CHECK struct error *session_open(struct session *session, const struct common_options *common,
                                      const struct selection *selection);
/*
 * Writes some of a long output early, so that `| head` is quick. It never waits for the reader,
 * and writes nothing once the cache has shown corruption.
 */
void session_offer_output(struct session *session, struct buffer *output);
/* Unlocks the cache, and returns the first corruption found. What was read stays valid. */
MUST_CHECK struct error *session_finish(struct session *session);

/*
 * If the selection has `only_functions`, a kernel that is not cached is indexed only in the units
 * that have them. This tells whether session_finish failed because an answer needed another unit.
 * The command must then drop all that it got from the targets, call session_index_all_units, and
 * ask again.
 */
bool session_needs_all_units(const struct session *session);
MUST_CHECK struct error *session_index_all_units(struct session *session);

/* Frees the targets. Safe on { 0 }, and needed after a failed session_open too. */
void session_close(struct session *session);
