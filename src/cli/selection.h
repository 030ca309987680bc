/* The options that choose kernels and modules, as they were typed. */
#pragma once

#include "cli/cli.h"
#include "store/cache.h"

struct selection {
	string_vec kernels;
	string_vec modules;
	/* The MOD: of each operand, added by the command. Without -k they can select the kernel. */
	string_vec prefixes;
	/* Set by a command that asks about these functions alone, and can ask again (session.h). */
	string_vec only_functions;
	bool all_kernels;
};

/* -k, -m and --all-kernels: a child for a command's argp, whose input is a struct selection. */
extern const struct argp selection_argp;

/* The children of an argp that has no other. */
extern const struct argp_child selection_children[];
/* Adds the MOD: of each operand, for the commands that take [MOD:]NAME. */
void select_by_operands(struct selection *selection, struct common_options *common);
void selection_free(struct selection *selection);

/* Whether a -k (or -m) is a path. Only its spelling decides. */
bool names_a_file(const char *operand, enum image_kind kind);
/* What `-k running` stands for: this host's build-id, else its release. */
const char *running_kernel(struct arena *arena);
/* Whether that, or any other -k but a path, names exactly one kernel of the cache. */
bool has_cached_kernel(struct cache *cache, const char *name);
