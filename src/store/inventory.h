/* All that a cache holds, for the commands that list, copy or remove some of it. */
#pragma once

#include "store/builds.h"

enum item_state {
	ITEM_CURRENT,
	ITEM_SUPERSEDED, /* by a rebuilt file */
	ITEM_SHADOWED,   /* by a module in updates/ */
	ITEM_AMBIGUOUS,  /* nothing tells which build, or whose module, it is */
};

struct item {
	struct cached_image *image;
	enum item_state state;
	/* A kernel's own build; those that a module belongs to, or may belong to. */
	VEC(const struct build *) owners;
	bool is_unbound; /* it belongs to one of them, but nothing tells which */
	bool chosen;
};

struct inventory {
	struct cache *cache;
	struct arena arena;
	build_vec builds;
	VEC(struct item) items; /* by release, arch, kind, name, then build-id */
};

/* Starts a transaction, which lasts until inventory_finish. */
MUST_CHECK struct error *inventory_take(struct inventory *inventory, struct cache *cache,
                                        bool to_remove);
/* Deletes the chosen items, and the types that only they used. */
void inventory_remove_chosen(struct inventory *inventory);
/* Commits, or gives the first failure. What was read stays valid. */
MUST_CHECK struct error *inventory_finish(struct inventory *inventory);
/* Safe on { 0 }. */
void inventory_free(struct inventory *inventory);

bool item_belongs_to(const struct item *item, const struct build *build);

/*
 * Appends the builds that a -k other than a path names. A release also names those that its
 * current build has superseded.
 */
MUST_CHECK struct error *inventory_find_builds(struct inventory *inventory, const char *name,
                                               build_vec *builds);
/* Chooses their kernels, and the modules that any of them has, or that no other build has. */
void inventory_choose_builds(struct inventory *inventory, build_vec builds, bool shared_too);
/*
 * Chooses a module of `builds` by its build-id, or all its builds there by its name. Without
 * builds, the name must not be ambiguous.
 */
MUST_CHECK struct error *inventory_choose_module(struct inventory *inventory, build_vec builds,
                                                 const char *name);
