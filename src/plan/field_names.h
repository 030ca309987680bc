/* Legal and distinct names for the fields of one event. */
#pragma once

#include "base/map.h"
#include "plan/argument_spec.h"

/*
 * The name of each spec's field, the same at every site; NULL for $params and $vars. Two specs that
 * were given one name are an error.
 */
MUST_CHECK struct error *field_names(const argument_spec_vec *specs, struct arena *arena,
                                     const char ***names);

/* A legal name like `wanted` that is not in `taken`, to which it is added. */
const char *take_field_name(struct string_map *taken, const char *wanted, struct arena *arena);
