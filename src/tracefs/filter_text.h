/* A plan's filter in the syntax of an event's `filter` file, which triggers take too. */
#pragma once

#include "plan/plan.h"

/* Why the kernel cannot apply a site's filter, in `arena`; or NULL. */
const char *filter_unavailable(const struct planned_site *site, struct arena *arena);

/* In `arena`; NULL if the site has no filter. */
const char *filter_text(const struct planned_site *site, struct arena *arena);
