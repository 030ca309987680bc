/* Which functions a name or a glob means, through aliases, clones and system call wrappers. */
#pragma once

#include "query/entries.h"

/* A function with debug info, or else one symbol. */
struct named_function {
	struct image *image;
	const char *found_as;
	const char *syscall; /* NAME, if it was found as sys_NAME's wrapper */
	/* If not NULL, the name means every copy of this function. */
	const struct function_hit *function;
	/* Otherwise it means this symbol alone: code without debug info, or one clone. */
	const struct symbol *symbol;
	bool is_full_name; /* the symbol was asked for with its suffix */
	bool is_prefixed;  /* the symbol is its function's name with a prefix, as in __kvm_nvhe_ */
	bool is_renamed;   /* it was found by its name in the system call table */
};
typedef VEC(struct named_function) named_function_vec;

/*
 * Appends each once to a heap vector; what they point at lives as long as the target. `only` is as
 * for target_symbols.
 */
void find_named(struct target *target, struct image *only, const char *name,
                named_function_vec *found, struct entry_misses *misses);
/* The same for a name whose rows have been read. */
void find_named_in_rows(const struct name_rows *rows, named_function_vec *found);

/* Whether a symbol is the function `name`, or a clone, .part or .cold of it. */
bool symbol_belongs_to(const struct symbol *symbol, const char *name);
