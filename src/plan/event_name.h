/* Event names that the kernel accepts. What is returned is an argument, or is in `arena`. */
#pragma once

#include "plan/spec.h"
#include "query/site.h"

/* For the names that a user gives. */
MUST_CHECK struct error *check_event_name(const char *name);
MUST_CHECK struct error *check_group_name(const char *name);

/* For an event or a field. Other languages, and C with $ or UTF-8, have names that are not. */
const char *legal_name(const char *text, struct arena *arena);

/* Whether a spec gives an event for each function that it finds. */
bool spec_names_by_function(const struct spec *spec);
/* The same, or one for each line, or for each role in a path. */
bool spec_names_by_site(const struct spec *spec);

/* A spec's own name for its event. `site` matters only if spec_names_by_site. */
const char *event_base_name(const struct spec *spec, const struct site *site, struct arena *arena);

/* `name` and `suffix`. If that is too long, the end of `name` gives way to a hash of it. */
const char *event_name_with(const char *name, const char *suffix, struct arena *arena);
/* `name` with a short hash of `key`; each `attempt` gives another. */
const char *event_name_hashed(const char *name, const char *key, unsigned attempt,
                              struct arena *arena);

/* For a format that must rename an event: NAME_HASH, with NAME cut to leave `limit` characters. */
const char *event_name_salted(const char *name, const char *salt, size_t limit,
                              struct arena *arena);
