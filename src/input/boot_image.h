/* A vmlinuz cannot be indexed, but its release says which debug package to add instead. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* NULL if it cannot be found. */
const char *boot_image_release(struct arena *arena, struct bytes image);

/* Says that a file is a stripped boot image, and what to add instead. `release` may be NULL. */
RETURNS_ERROR struct error *boot_image_error(const char *release);
