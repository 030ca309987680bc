/* A kernel's banner: "Linux version RELEASE (builder) (compiler) #1 ...". */
#pragma once

#include "base/arena.h"

enum {
	BANNER_LIMIT = 1024
};

/* The banner that `text` starts with, less its newline; or NULL. */
const char *banner_at(struct arena *arena, struct bytes text);
/* The same anywhere in `bytes`, where only a release that starts with a digit can be trusted. */
const char *find_banner(struct arena *arena, struct bytes bytes);
const char *banner_release(struct arena *arena, const char *banner);
