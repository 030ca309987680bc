/* Which sites share an event, and what each event is called. */
#pragma once

#include "plan/plan.h"

/*
 * Settles which spec gets each name, whatever their order. The specs that are named by site must
 * have their sites; the others need none yet.
 */
struct namer *namer_new(struct plan *plan);
void namer_free(struct namer *namer);

/* Sets the group and event of a spec's sites. Call it for each spec of the plan, in order. */
void name_events(struct namer *namer, struct planned_spec *planned);

/* Whether two sites record the same fields, as they must to share an event. */
bool have_same_fields(const argument_vec *a, const argument_vec *b);
