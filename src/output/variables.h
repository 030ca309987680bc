/* The result of vars: a heading for each site, then its variables. Each as text, and as JSON. */
#pragma once

#include "lookup/vars.h"
#include "output/json.h"
#include "plan/plan.h"

/* `release` is NULL unless there are several kernels. */
void print_variables_heading(struct buffer *out, const char *release,
                             const struct planned_site *planned, struct arena *arena);
/* For the caller to add the variables to. */
json_t *json_variables_heading(const struct planned_site *planned);

void print_variable(struct buffer *out, const struct inventory_item *item);
json_t *json_variable(const struct inventory_item *item, bool with_ranges);
