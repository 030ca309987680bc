/* Which sites share an event, and what each event is called. */
#pragma once

#include "plan/plan.h"

/* For a plan that has all its specs. They need no sites yet. */
struct namer *namer_new(struct plan *plan);
void namer_free(struct namer *namer);

/*
 * Takes note of the sites that a spec has now, which may be a part of them. A spec that is named by
 * site comes before namer_settle, and any other after it.
 */
void namer_add_sites(struct namer *namer, struct planned_spec *planned);

/* Settles which spec gets each name, whatever their order. */
void namer_settle(struct namer *namer);

/* Sets the group and event of the sites that a spec has now: the same ones, in the same order. */
void name_events(struct namer *namer, struct planned_spec *planned);

/* Frees the notes of its sites. Every spec that was added must come here. */
void namer_end_spec(struct namer *namer, const struct planned_spec *planned);

/* The same for two sites if they record the same fields, as they must to share an event. */
uint64_t hash_site_fields(const struct planned_site *site);
