/* Which symbols are function entries, and the other names that a function can go by. */
#pragma once

#include "facts/clone_suffix.h"
#include "target/target.h"

/*
 * Whether a function starts at this symbol: it is code, and neither a .cold part, padding, nor a
 * label that marks a section or a position inside a function.
 */
bool symbol_is_entry(struct image *image, const struct symbol *symbol);

/* NAME, inside `name`, if that is the native wrapper of sys_NAME ("__x64_sys_NAME"); or NULL. */
const char *syscall_of_wrapper(const struct arch *arch, const char *name);

/*
 * NAME_noprof, to try if NAME is missing; NULL for a glob. With allocation profiling, kmalloc and
 * the other allocators are macros that call that function.
 */
const char *profiled_name(const char *name, struct arena *arena);

/* Whether a function's symbol is its descriptor in .opd, as on ppc64, and not its code. */
bool has_descriptors(struct image *image);
