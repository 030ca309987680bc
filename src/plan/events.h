/* Which sites share an event, and what each event is called. */
#pragma once

#include "plan/plan.h"

/*
 * Sets the group and event of every site of a plan, but for those of repeated specs. The names do
 * not depend on the order of the specs.
 */
void name_events(struct plan *plan, const struct plan_options *options);
