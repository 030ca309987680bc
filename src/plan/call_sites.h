/* FUNC%call: which of a function's calls get a probe, and what the user is told of the rest. */
#pragma once

#include "plan/plan.h"

/*
 * CONFIG_FORTIFY_SOURCE wraps strnlen and its kin in inline functions of the same name. Removes
 * each copy of such a wrapper that holds a call of the real one, as both would fire for one call.
 */
void drop_wrappers(site_vec *sites);

/*
 * Removes the calls whose instruction can run without making them, with a note in `arena`. It is an
 * error if none is left.
 */
MUST_CHECK struct error *keep_certain_calls(site_vec *sites, struct arena *arena,
                                            string_vec *notes);

/* Remarks on the calls that no site can see. */
void note_unseen_calls(struct planned_spec *planned, struct arena *arena);

/* The spec for the calls of a refused body, if the kernel accepts a probe on some; else NULL. */
const char *spec_for_calls(const struct plan *plan, const struct planned_spec *planned,
                           const struct planned_site *body);
