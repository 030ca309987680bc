/* The sites of a large glob, handed out a part at a time, so that only that part's facts are read.
 */
#pragma once

#include "query/site.h"

/* A copy of this goes through the sites again. */
struct site_parts {
	site_vec left;
	const uint32_t *bodies; /* the id of each one's, plus one */
};

/* Takes sites that are sorted by image and place. */
struct site_parts site_parts_of(site_vec sites, struct arena *arena);

/*
 * Some must be left. A part ends with a symbol, as no probe moves past that. The target may forget
 * what was read for the part before.
 */
site_vec next_part(struct site_parts *parts);
