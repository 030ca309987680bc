/* From the mention of a place to the place itself, in one kernel. */
#pragma once

#include "query/suggestions.h"
#include "query/symbol_ref.h"

struct located {
	struct image_place at;
	bool stepped_back; /* from a return address, by one byte */
};
typedef VEC(struct located) located_vec;

/*
 * Sets a heap vector to the places that a mention can mean: several if symbols share its name and
 * size. None is an error.
 */
MUST_CHECK struct error *locate(struct target *target, struct suggester *suggester,
                                const struct symbol_ref *mention, located_vec *places);
