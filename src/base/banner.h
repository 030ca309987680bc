/* A kernel's banner: "Linux version RELEASE (builder) (compiler) #1 ...". */
#pragma once

#include "base/arena.h"

enum {
	BANNER_LIMIT = 1024
};

/* The banner that `string` starts with, without its newline; or NULL. */
const char *banner_at(struct arena *arena, struct bytes string);
/* Searches `bytes` for one. The release must start with a digit, to skip format strings. */
const char *find_banner(struct arena *arena, struct bytes bytes);
const char *banner_release(struct arena *arena, const char *banner);
/* Its distribution's debug package, or a list of the usual ones. `release` may be NULL. */
const char *debug_package_name(struct arena *arena, const char *banner, const char *release);

/* A kernel's major and minor version, as one number that can be compared. */
#define RELEASE(major, minor) ((major)*1000UL + (minor))

/*
 * RELEASE(6, 12) for "6.12.9-amd64". A release that is NULL, or does not start with MAJOR.MINOR,
 * compares as newer than every other: an unknown kernel is assumed to behave as current ones do.
 */
unsigned long release_version(const char *release);
