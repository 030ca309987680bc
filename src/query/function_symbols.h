/* Which symbols are function entries, and the other names that a function can go by. */
#pragma once

#include "facts/clone_suffix.h"
#include "target/target.h"

/*
 * Whether a function starts at this symbol: it is code, and neither a .cold part, padding, nor a
 * label that marks a section or a position inside a function.
 */
bool symbol_is_entry(struct image *image, const struct symbol *symbol);

#define PROFILED_SUFFIX "_noprof"

/*
 * The names to try, in order, if NAME is missing; none for a glob. With allocation profiling,
 * kmalloc and the other allocators are macros that call NAME_noprof. Where that is a macro too, its
 * function differs in the leading underscores.
 */
string_vec profiled_names(const char *name, struct arena *arena);

/* Whether a function's symbol is its descriptor in .opd, as on ppc64, and not its code. */
bool has_descriptors(struct image *image);
