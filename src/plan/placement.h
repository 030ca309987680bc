/*
 * Puts a probe on each site of a spec: asks the kernel's verdict, moves the probe off a refused
 * instruction where it can, and finds the SYM+OFF that the definition will give.
 */
#pragma once

#include "plan/plan.h"

/* Fills planned->sites, all but their arguments and events, and planned->printed_count. */
void place_sites(const struct plan *plan, const site_vec *sites, struct planned_spec *planned);

/* Sets `is_printed` and `printed_count` again, after a back end has refused some sites. */
void choose_printed_sites(const struct plan *plan, struct planned_spec *planned);

/* Whether place_sites would accept this entry for a spec that is just its function's name. */
bool entry_can_be_probed(struct kernel *kernel, const struct site *entry);
