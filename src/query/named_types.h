/* The types that a tag, a typedef's name or an enumerator leads to, in a kernel and its modules. */
#pragma once

#include "query/c_type.h"
#include "target/type_names.h"

struct type_query {
	enum name_kind kind;
	enum type_kind tagged; /* of a tag: struct, union or enum; 0 for any of them */
	const char *name;
};

/*
 * What the name may mean to the code of `scope`, whose id is not used: the definition that its unit
 * has, else those of its image, else the kernel's, else those of all modules. Each distinct type
 * comes once. At each of those steps, the first query that finds any is the one. The queries have
 * one name. The result lives as long as the target.
 */
c_type_vec find_named_types(struct c_type scope, const struct type_query *queries, size_t count);

/* NULL unless the cache lacks the names of the types of this image or of its kernel. */
MUST_CHECK struct error *require_type_names(struct image *image);
/* Before it is said that nothing has a name: the same, and for any module of an older dbgidx. */
MUST_CHECK struct error *require_all_type_names(struct image *image);
