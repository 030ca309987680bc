/* Which sites share an event, and what each event is called. */
#pragma once

#include "plan/plan.h"

/*
 * Sets the group and event of every site of a plan, but for those of repeated specs. The names do
 * not depend on the order of the specs.
 */
void name_events(struct plan *plan);

/* Whether two sites record the same fields, as they must to share an event. */
bool have_same_fields(const argument_vec *a, const argument_vec *b);
