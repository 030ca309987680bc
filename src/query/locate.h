/* Resolves a symbol reference to places in one kernel. */
#pragma once

#include "query/suggestions.h"
#include "query/symbol_ref.h"

typedef VEC(struct image_place) image_place_vec;

/* Whether locate_symbol_ref gives the byte before the reference, which is in the call. */
bool symbol_ref_follows_call(const struct symbol_ref *ref);

/*
 * Sets a heap vector to the places that a reference can mean: several if symbols share its name and
 * size. Finding none is an error, which has no suggestions if `suggester` is NULL.
 */
MUST_CHECK struct error *locate_symbol_ref(struct target *target, struct suggester *suggester,
                                           const struct symbol_ref *ref, image_place_vec *places);

/* An error only if the reference's size or build-id proves that another build printed it. */
MUST_CHECK struct error *other_build_error(struct target *target, const struct symbol_ref *ref);

/* `id` is as the kernel prints it, which pads a shorter build-id with zeros. */
bool has_build_id(const struct image *image, const char *id);
