/* Checksums that tell whether a part still has every row and chunk that it was stored with. */
#pragma once

#include "facts/image.h"

/* Stored. It does not depend on the order of the rows. Types check themselves, and are left out. */
uint64_t part_digest(const struct image_facts *facts, enum part part);

/* Stored. */
uint64_t identity_digest(const struct identity *identity);

/* A symbol table may list one name at one place twice; the cache keeps the first. */
bool repeats_previous_symbol(const symbol_vec *symbols, size_t index);
