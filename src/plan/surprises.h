/* Notes for a spec that gives lines, but perhaps not those that its author expects. */
#pragma once

#include "plan/plan.h"

/* Adds to the notes and remarks of a spec whose sites are final. */
void note_surprises(const struct plan *plan, struct planned_spec *planned);
