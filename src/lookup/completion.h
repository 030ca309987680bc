/* What can finish the name at the end of a spec that is being typed: a variable, member or type. */
#pragma once

#include "plan/plan.h"

/*
 * Appends whole names, each without what the text has before it. One that has members comes a
 * second time, with "->" or ".". They live as long as the target.
 */
void complete_argument(struct target *target, const char *text, const struct plan_options *options,
                       string_vec *names);
