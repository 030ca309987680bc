/* A release's rows are those of all its cached builds. This tells which belong to a target. */
#pragma once

#include "target/target_state.h"

/* What the rows of one cached image are to a target. */
struct row_owner {
	struct image *image; /* NULL if they are never wanted */
	bool is_shadowed;    /* it may be loaded, but its name does not lead to it */
	bool is_noted;       /* the user has been told that it was left out */
};

/* For an image id of the cache file. It lives as long as the target. */
struct row_owner *owner_of(struct target *target, uint32_t id);
/* The target's image for a cached image, if it has that build; else NULL. */
struct image *image_for_cached(struct target *target, const struct cached_image *cached);
