/* A type as a user writes it in a cast, and the type of an image that it means. */
#pragma once

#include "query/c_type.h"

struct type_name {
	const char *name; /* a tag, a typedef, or a scalar as dbgidx spells it: "unsigned long" */
	enum type_kind tagged; /* struct, union or enum, if that keyword was written; else 0 */
	unsigned pointers;     /* the number of `*` */
};

/*
 * From words such as "const struct sock", "tcp_sock" or "long unsigned int". False if they are not
 * those of a type. The result points into the words.
 */
bool type_name_from_words(const string_vec *words, struct type_name *type);
const char *type_name_string(struct type_name type, struct arena *arena);

/* The integer type or void that it is without any `*`; NULL if it has one, or is a tag. */
const struct type *type_name_scalar(struct type_name type);

/*
 * The type as the unit of `scope` sees it. A bare name is a struct, else a union, else a
 * typedef. The result lives as long as the target.
 */
MUST_CHECK struct error *type_name_resolve(struct type_name name, struct c_type scope,
                                           struct c_type *type);
