/* What the suffixes and prefixes that compilers add to a symbol's name say about its code. */
#pragma once

#include "base/arena.h"

enum symbol_role {
	ROLE_PLAIN,   /* foo */
	ROLE_CLONE,   /* foo.isra.0, foo.constprop.3, foo.llvm.N: a whole copy of foo */
	ROLE_SPLIT,   /* foo.part.0: the rest of foo, called from inlined copies of its header */
	ROLE_COLD,    /* foo.cold, foo.cold.N: jumped into from the middle of foo */
	ROLE_PADDING, /* __pfx_foo, __cfi_foo: bytes before foo that never run */
};

enum symbol_role symbol_role(const char *name);

/* Whether `suffix` is one of the dot-separated suffixes of `name`: "part" in foo.part.0.cold. */
bool has_clone_suffix(const char *name, const char *suffix);

/* How much of a symbol's name is its function's name in the source: 3 for "foo.isra.0". */
size_t source_name_length(const char *name);
/* That name: `name` itself, or a copy in `arena`. */
const char *source_name(const char *name, struct arena *arena);

/*
 * Whether this clone may take other parameters than the source declares. Every suffix counts,
 * unknown ones too, except those that only rename: .llvm.N, .lto_priv.N and .localalias.
 */
bool clone_may_change_parameters(const char *name);
/* Whether it may have lost its return value, as gcc's .isra and .part clones can. */
bool clone_may_drop_result(const char *name);
