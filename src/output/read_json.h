/* An argument's `read` in `probe --json`. docs/json.md lists the keys. */
#pragma once

#include "output/json.h"
#include "plan/plan.h"

/* For an argument that is available. */
json_t *json_read(struct kernel *kernel, const struct argument *argument);
