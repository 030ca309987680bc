/* FUNC%latency: a return probe whose arguments, but for $retval, are read at the entry. */
#pragma once

#include "plan/plan.h"

#define DURATION_FIELD "ns"

/* Gives each site its last field, the call's duration, once it has the spec's own. */
MUST_CHECK struct error *add_durations(const struct plan *plan, struct planned_spec *planned);

/* The kind of probe that reads an argument of a site. */
enum probe_kind argument_probe_kind(const struct planned_site *site,
                                    const struct argument_spec *spec);
