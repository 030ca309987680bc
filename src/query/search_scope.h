/* Which images a name is looked for in. */
#pragma once

#include "query/suggestions.h"

/*
 * Sets `images` to the values to pass as `only` to the target's look-ups. That is the image named
 * `module` if one is given, else the images that -m chose, else a single NULL, which means all.
 */
MUST_CHECK struct error *search_scope(struct target *target, const char *module, image_vec *images);

/* The same for "[MOD:]NAME". Moves `name` past the prefix. */
MUST_CHECK struct error *search_scope_of_name(struct target *target, const char **name,
                                              image_vec *images);

/* For messages: the one image, "the chosen modules", or the kernel's release. */
const char *scope_name(struct target *target, const image_vec *images);

/* Gives the error for a missing name its hint: similar names, and where else it is or may be. */
MUST_CHECK struct error *with_scope_hint(struct error *error, struct target *target,
                                         const image_vec *images, struct suggester *suggester,
                                         const char *name);

/* "no such WHAT in dm_mod", with suggestions as its hint. */
RETURNS_ERROR struct error *not_in_scope(struct target *target, const image_vec *images,
                                         struct suggester *suggester, const char *what,
                                         const char *name);

/* The MOD of "MOD:NAME", or NULL. */
const char *module_prefix(const char *name, struct arena *arena);
