/* Kernel builds: choosing them by name, and which modules are theirs. Results are the arena's. */
#pragma once

#include "store/entry.h"

/* A kernel that modules can belong to, whether or not its vmlinux is cached. */
struct build {
	struct entry *kernel; /* NULL if only modules are known */
	const char *release;  /* NULL if no file has told it */
	const char *arch;
	entry_vec
		peers; /* the current cached kernels of that release, which may include this one */
	bool superseded; /* by a rebuilt file of the same release */
};
typedef VEC(struct build) build_vec;

/* Each kernel, and each release that has modules alone; by release, arch, then build-id. */
build_vec cached_builds(struct cache *cache, struct arena *arena);
/* The build of a kernel that need not be among `builds`, or of a module without its kernel. */
struct build build_of(build_vec builds, struct entry *entry);
int compare_builds(const void *left, const void *right);

/* What a -k other than a path selects: one build, or for a glob each current one that matches. */
MUST_CHECK struct error *find_builds(struct cache *cache, struct arena *arena, build_vec builds,
                                     const char *name, build_vec *found);
/* Adds a line for each to the error's hint. */
MUST_CHECK struct error *error_list_builds(struct error *error, build_vec builds);

enum standing {
	STANDING_STRANGER, /* of another release or architecture */
	STANDING_BOUND_ELSEWHERE,
	STANDING_UNKNOWN,   /* no release tells, and it is bound to no kernel */
	STANDING_UNSETTLED, /* its release has several builds, and it is bound to none */
	STANDING_MEMBER,
};

enum standing module_standing(const struct build *build, const struct entry *module,
                              struct arena *arena);
/* The build-ids of the kernels that a module was added with or for, sorted. */
string_vec module_bindings(const struct entry *module, struct arena *arena);
RETURNS_ERROR struct error *unsettled_error(const struct build *build, const struct entry *module);

/* Of the builds of one module, the one that depmod would take; several if nothing tells. */
entry_vec winning_modules(entry_vec builds, struct arena *arena);
