/* Which images a name is looked for in. */
#pragma once

#include "query/suggestions.h"

/*
 * Sets `images` to the values to give the target's look-ups as `only`, in order: the image named
 * `module` if that is not NULL, else those that -m chose, else one NULL, which means all.
 */
MUST_CHECK struct error *search_scope(struct target *target, const char *module, image_vec *images);

/* The same for "[MOD:]NAME", which `name` is moved past the module of. */
MUST_CHECK struct error *search_scope_of_name(struct target *target, const char **name,
                                              image_vec *images);

/* "no such WHAT in dm_mod", with near matches as its hint. */
RETURNS_ERROR struct error *not_in_scope(struct target *target, const image_vec *images,
                                         struct suggester *suggester, const char *what,
                                         const char *name);

/* The MOD of "MOD:NAME", or NULL. */
const char *module_prefix(const char *name, struct arena *arena);
