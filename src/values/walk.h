/* Follows the steps of an expression from one value to the next: ->, ., [N], *, & and casts. */
#pragma once

#include "values/value.h"

/* Takes the steps of a path that follow its variable. A cast names a type as `scope` sees it. */
struct problem value_walk(struct value *value, const step_vec *path, struct c_type scope,
                          struct arena *arena);
/* offsetof, for a path whose first step stands for an object of this type. */
struct problem member_at_path(struct c_type type, const step_vec *path, struct arena *arena,
                              struct c_member *member);
