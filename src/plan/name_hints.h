/* Hints for an argument whose variable or member does not exist. */
#pragma once

#include "plan/plan.h"
#include "values/value.h"

/* Both give `error` a hint of at most two lines, and return it. */
MUST_CHECK struct error *hint_at_members(struct error *error, const struct argument_spec *spec,
                                         const struct problem *problem);
MUST_CHECK struct error *hint_at_variables(struct error *error, const struct argument_spec *spec,
                                           const struct planned_site *sites, size_t count);

/* The names that are in scope at a spec's first site; NULL if it has no site. */
const string_vec *variables_of_spec(const struct planned_spec *planned, struct arena *arena);

/* Whether a spec was probably meant as an argument of one with these variables, but not quoted. */
bool is_stray_argument(const struct planned_spec *stray, const string_vec *variables);
