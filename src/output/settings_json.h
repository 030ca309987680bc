/* A site's filter, actions and settings in probe --json. */
#pragma once

#include "output/json.h"
#include "plan/plan.h"

/* Adds the keys that apply to the site's object. */
void json_set_settings(json_t *object, const struct planned_site *site);
