/* Divides a %path's filter among its probes. A call is shown if its entry and its return are. */
#pragma once

#include "plan/path.h"

/* `planned` has each role's sites, with their arguments. */
MUST_CHECK struct error *check_path_filter(const struct filter_spec *filter,
                                           const struct planned_spec *planned);

/*
 * The operands of the filter's outermost && that the probes of one role are to test; NULL if none.
 */
const struct filter_spec *path_filter(const struct filter_spec *filter, enum path_role role,
                                      const struct planned_spec *planned, struct arena *arena);
