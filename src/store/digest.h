/* Checksums that tell whether a part still has every row and chunk that it was stored with. */
#pragma once

#include "store/cached_image.h"

/* Those that are stored for one image. */
struct digests {
	uint64_t identity;
	uint64_t parts[MAX_PARTS];
};

/* Stored. It does not depend on the order of the rows. Types check themselves, and are left out. */
uint64_t part_digest(const struct image_facts *facts, enum part part);

/* What one chunk adds to that. */
uint64_t chunk_digest(const struct chunk *chunk);

/* Stored. It covers the rank and version of each part, so that a lost part is noticed. */
uint64_t identity_digest(const struct identity *identity);
/* The same with other bytes for the parts. */
uint64_t identity_digest_with(const struct identity *identity, struct bytes parts);

/* A symbol table may list one name at one place twice; the cache keeps the first. */
bool repeats_previous_symbol(const symbol_vec *symbols, size_t index);
