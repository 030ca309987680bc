/* From a value and a cast to the read that records it. */
#pragma once

#include "values/value.h"

/* Sets `read`, whose loads are in `arena`, unless there is a problem. */
struct problem read_value(struct value value, struct cast cast, struct arena *arena,
                          struct read *read);

/* A read of the cast's type, from nowhere yet. What has no size of its own is a pointer. */
struct read typed_read(const struct arch *arch, struct cast cast);

/* The result register of a function whose C type is not known: the cast alone says what it is. */
struct read read_untyped_retval(const struct arch *arch, struct cast cast);

/* Whether it is a struct or union that no single read can record. */
bool is_large_aggregate(struct c_type type);
