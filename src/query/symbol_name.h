/* What the suffixes and prefixes that compilers put on a symbol's name say about its code. */
#pragma once

#include "target/target.h"

enum symbol_role {
	ROLE_PLAIN, /* foo */
	ROLE_CLONE, /* foo.isra.0, foo.constprop.3, foo.llvm.N, foo.lto_priv.N: called as foo is */
	ROLE_SPLIT, /* foo.part.0: the rest of foo, called from copies of its head */
	ROLE_COLD,  /* foo.cold, foo.cold.N: jumped into from the middle of foo */
	ROLE_PADDING, /* __pfx_foo, __cfi_foo: bytes before foo that never run */
};

enum symbol_role symbol_role(const char *name);

/* How much of a symbol's name is its function's name in the source: 3 for "foo.isra.0". */
size_t source_name_length(const char *name);
/* That name: `name` itself, or a copy in `arena`. */
const char *source_name(const char *name, struct arena *arena);

/*
 * Whether a function starts at this symbol: it is code, and neither a cold piece, padding, nor a
 * label that marks a section or a position inside a function.
 */
bool symbol_is_entry(struct image *image, const struct symbol *symbol);

/* NAME, inside `name`, if that is the native wrapper of sys_NAME ("__x64_sys_NAME"); or NULL. */
const char *syscall_of_wrapper(const struct arch *arch, const char *name);

/*
 * What to try for a name that is missing; NULL for a glob. With allocation profiling, kmalloc and
 * its kin are macros that call NAME_noprof.
 */
const char *profiled_name(const char *name, struct arena *arena);

/* On ppc64 and its like, a function's symbol names its descriptor and not its code. */
bool has_descriptors(struct image *image);
