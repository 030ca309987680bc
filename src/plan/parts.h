/* The sites of a glob, handed out a part at a time, so that only that part's facts are read. */
#pragma once

#include "query/site.h"

/* About how many sites a part has. */
#ifndef PART_SITES
#define PART_SITES 1024
#endif

/* It points at nothing that the target may forget. */
struct site_part {
	size_t count;
	struct bytes sites;
	bool is_compressed;
	const uint32_t *bodies; /* the id of each site's, plus one */
};
typedef VEC(struct site_part) site_part_vec;

/*
 * Takes sites that are sorted by image and place, and leaves them without bodies. A part ends with
 * a symbol, as no probe moves past that. The result is in `arena`, and does not point at `sites`.
 */
site_part_vec split_into_parts(site_vec sites, struct arena *arena);

/* In `arena`, with their bodies read again if need be. */
site_vec sites_of_part(const struct site_part *part, struct arena *arena);
