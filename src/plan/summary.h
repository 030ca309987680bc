/* What a spec lost, in words. */
#pragma once

#include "plan/plan.h"

/* Sets the status of a spec that has sites, and its notes or its error. */
void summarize_spec(const struct plan *plan, struct planned_spec *planned);
