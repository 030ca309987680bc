/* Hints for an argument whose variable or member does not exist. */
#pragma once

#include "plan/plan.h"
#include "values/value.h"

/* Both give `error` a hint of at most two lines, and return it. */
MUST_CHECK struct error *hint_at_members(struct error *error, const struct argument_spec *spec,
                                         const struct problem *problem);
MUST_CHECK struct error *hint_at_variables(struct error *error, const struct argument_spec *spec,
                                           const struct planned_site *sites, size_t count);

/* Whether a spec was probably meant as an argument of the one before it, but was not quoted. */
bool is_stray_argument(const struct planned_spec *stray, const struct planned_spec *previous);
