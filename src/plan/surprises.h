/* Notes for a spec that gives lines, but perhaps not those that its author expects. */
#pragma once

#include "plan/plan.h"

/* Adds to the notes and remarks of a spec whose sites are final. */
void note_surprises(const struct plan *plan, struct planned_spec *planned);

/* Adds the places of the printed sites that take one of a limited number of slots. */
void add_slot_places(const struct plan *plan, const struct planned_spec *planned,
                     struct map *places);
/* Warns if the kernel cannot hold all the probes of a finished plan at once. */
void note_slot_limit(struct plan *plan, size_t count);
