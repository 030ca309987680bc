/* Kernel builds: choosing them by name, and which modules are theirs. Results are the arena's. */
#pragma once

#include "store/cached_image.h"

/* A kernel that modules can belong to, whether or not its vmlinux is cached. */
struct build {
	struct cached_image *kernel; /* NULL if only modules are known */
	const char *release;         /* NULL if no file has told it */
	const char *arch;
	/* The current cached kernels of that release, which may include this one. */
	cached_image_vec peers;
	bool superseded; /* by a rebuilt file of the same release */
};
typedef VEC(struct build) build_vec;

/* Each kernel, and each release that has modules alone; by release, arch, then build-id. */
build_vec cached_builds(struct cache *cache, struct arena *arena);
/* The build of a kernel that need not be among `builds`, or of a module without its kernel. */
struct build build_of(build_vec builds, struct cached_image *image);
int compare_builds(const void *left, const void *right);

/* What a -k other than a path selects: one build, or for a glob each current one that matches. */
MUST_CHECK struct error *find_builds(struct cache *cache, struct arena *arena, build_vec builds,
                                     const char *name, build_vec *found);
/* Adds a line for each to the error's hint. */
MUST_CHECK struct error *error_list_builds(struct error *error, build_vec builds);

/* Whether a module belongs to a kernel build, from the least to the most certain. */
enum membership {
	MEMBERSHIP_OTHER_RELEASE, /* or another architecture */
	MEMBERSHIP_OTHER_KERNEL,  /* it was added with, or for, another build of the release */
	MEMBERSHIP_UNKNOWN,       /* a release is unknown, and it is bound to no kernel */
	MEMBERSHIP_AMBIGUOUS,     /* its release has several builds, and it is bound to none */
	MEMBERSHIP_CERTAIN,
};

enum membership module_membership(const struct build *build, const struct cached_image *module,
                                  struct arena *arena);
/* The build-ids of the kernels that a module was added with or for, sorted. */
string_vec module_bindings(const struct cached_image *module, struct arena *arena);
/* For a module of MEMBERSHIP_AMBIGUOUS. */
RETURNS_ERROR struct error *ambiguous_kernel_error(const struct build *build,
                                                   const struct cached_image *module);

/* Of the builds of one module, the one that depmod would take; several if nothing tells. */
cached_image_vec winning_modules(cached_image_vec builds, struct arena *arena);
/* For several such builds. */
RETURNS_ERROR struct error *ambiguous_module_error(cached_image_vec winners);
