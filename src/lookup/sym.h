/* The back end of `sym`: the symbols and inlined functions of a name. */
#pragma once

#include "facts/function.h"
#include "query/suggestions.h"

/* A symbol, or a function that has none because it is only inlined. */
struct symbol_info {
	struct image *image;
	const char *name;
	const struct symbol *symbol; /* NULL: only inlined */
	const char *section;
	uint64_t start; /* as place_address gives it */
	uint64_t size;  /* for a symbol without one, up to the next */
	string_vec aliases;
	string_vec clones; /* the other symbols that the compiler made of the same function */
	const struct function *function; /* NULL without debug info */
	const char *source;              /* the file of `function`, or NULL */
	size_t inlined_copies;
};
typedef VEC(struct symbol_info) symbol_info_vec;

/*
 * Sets `found`, which lives as long as the target, to what "[MOD:]NAME" or a glob matches, clones
 * included: by image, name, then place. Finding none is an error.
 */
MUST_CHECK struct error *find_symbol_info(struct target *target, struct suggester *suggester,
                                          const char *name, symbol_info_vec *found);

/* "function", "object" or "label"; "local", "global" or "weak". */
const char *symbol_type_name(const struct symbol *symbol);
const char *symbol_binding_name(const struct symbol *symbol);
