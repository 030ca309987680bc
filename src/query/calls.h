/*
 * Who calls a function, and whom it calls. A call is a site of the function that is called: an
 * inlined copy's entry, or an instruction that has a `callee`.
 */
#pragma once

#include "query/entries.h"

/*
 * Appends each direct call, tail call and inlined copy of a function, in `arena`, sorted by image,
 * then place. `query->image` is where the function is, and its calls may be anywhere; if it has no
 * body there, it is where the calls are. `misses` may be NULL. `notes` gets what is not known.
 */
MUST_CHECK struct error *find_callers(struct target *target, const struct entry_query *query,
                                      struct arena *arena, site_vec *sites,
                                      struct entry_misses *misses, string_vec *notes);
/* Why find_callers found nothing. */
RETURNS_ERROR struct error *no_callers_error(struct target *target, const struct entry_query *query,
                                             const struct entry_misses *misses);

struct callees {
	site_vec sites; /* by image, then place. Their `callee` has no debug info */
	size_t through_pointers;
};

/*
 * The calls in the code of each copy of a function, whichever inlined function they come from, and
 * the copies that are inlined into the function itself. In `arena`.
 */
MUST_CHECK struct error *find_callees(struct target *target, const struct entry_query *query,
                                      struct arena *arena, struct callees *found);
