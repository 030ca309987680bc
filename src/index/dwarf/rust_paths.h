/*
 * Rust names its functions and types within modules, and bindgen repeats every C struct under its C
 * name. Each goes by its path here, so that none is taken for a C name.
 */
#pragma once

#include "dwarf/die.h"

/* For one thread. { 0 } is empty. */
struct rust_paths {
	struct arena arena;
	struct map units;    /* the starts of those that were scanned */
	struct map prefixes; /* such as "kernel::time::", by die_ref */
};

/* The DIE's name, or NULL. In a Rust unit it is the path, which lasts until rust_paths_free. */
const char *rust_path_of(struct rust_paths *paths, const struct die *die);

/*
 * The path of a source function, in `arena`. It has no generic arguments, so that it means every
 * instantiation, and no "{impl#N}", whose number changes from one build to the next.
 */
const char *rust_function_name(const char *path, struct arena *arena);

/* Leaves it empty and usable. */
void rust_paths_free(struct rust_paths *paths);
