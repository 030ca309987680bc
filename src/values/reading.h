/* A value and a cast to the FETCH:TYPE that records it, in the words that one kernel knows. */
#pragma once

#include "values/value.h"

/* Sets the argument's `fetch`, `type` and `field_type`, unless there is a problem. */
struct problem value_read(const struct kernel_features *features, struct value value,
                          struct cast cast, struct arena *arena, struct argument *argument);

/* Whether it is a struct or union that no single field can hold. */
bool is_large_aggregate(struct c_type type);
