/* The fields of one event: legal, distinct names, and no more of them than the kernel takes. */
#pragma once

#include "base/map.h"
#include "values/argument_spec.h"

/*
 * The name of each spec's field, the same at every site; NULL for $params and $vars. Two specs that
 * were given one name are an error.
 */
MUST_CHECK struct error *field_names(const argument_spec_vec *specs, struct arena *arena,
                                     const char ***names);

/* A legal name like `wanted` that is not in `taken`, which it joins. */
const char *claim_field_name(struct string_map *taken, const char *wanted, struct arena *arena);

/* What a definition's fields have used up. { 0 } is empty. */
struct field_room {
	size_t count;
	size_t text_size;
	size_t record_size;
};

/* Makes room for an argument, or makes it unavailable. */
void take_field_room(struct field_room *room, struct argument *argument);
