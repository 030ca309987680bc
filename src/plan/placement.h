/* The sites of one spec, as the kernel will take them: judged, rescued, and named by an anchor. */
#pragma once

#include "plan/plan.h"

/* Fills planned->sites, all but their arguments and events, and planned->printed_count. */
void place_sites(struct kernel *kernel, const site_vec *sites, const struct plan_options *options,
                 struct planned_spec *planned);
