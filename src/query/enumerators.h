/* Enum constants: the value of one name, and all the constants of one enum. */
#pragma once

#include "query/c_type.h"

struct enumerator {
	const char *name;
	uint64_t value; /* with its sign extended if `is_signed` */
	bool is_signed;
	struct c_type type; /* the enum that has it */
};
typedef VEC(struct enumerator) enumerator_vec;

/*
 * The constant as the code of `scope` sees it: see find_named_types. If the id of `scope` is an
 * enum that has this name, it is that one; give VOID_TYPE otherwise. It is an error if there is
 * none, or if several have the name and differ in value.
 */
MUST_CHECK struct error *find_enumerator(struct c_type scope, const char *name,
                                         struct enumerator *found);

/*
 * The constants of an enum, through typedefs and qualifiers, in the source's order. None if it is
 * no enum, if they are unknown, or if its tag may mean several that differ.
 */
enumerator_vec enum_constants(struct c_type type, struct arena *arena);
