/* Some kernels hold only so many probes at once: see kernel_slot_limit. */
#pragma once

#include "base/map.h"
#include "plan/plan.h"

/* Adds the places of the printed sites that take one of a limited number of slots. */
void add_slot_places(const struct plan *plan, const struct planned_spec *planned,
                     struct map *places);
/* Warns if the kernel cannot hold all the probes of a finished plan at once. */
void note_slot_limit(struct plan *plan, size_t count);
