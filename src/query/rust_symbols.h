/* A Rust function goes by its path, and its symbols have mangled names. */
#pragma once

#include "target/target.h"

/* The symbols that a Rust path or a glob names, in the target's arena. `only` may be NULL. */
symbol_hit_vec rust_symbols(struct target *target, struct image *only, const char *path);
