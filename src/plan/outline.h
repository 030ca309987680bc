/* What a plan says of each spec, apart from its sites and from all that its target has read. */
#pragma once

#include "plan/plan.h"

/* A copy in `arena`, which outlasts target_reset. `specs` are those that it was made from. */
const struct plan *plan_outline(const struct plan *plan, const spec_vec *specs,
                                struct arena *arena);
