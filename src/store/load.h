/* Entries read back into the facts that they were stored from, for copying and checking. */
#pragma once

#include "store/entry.h"

/* How many of the first entries to load together, so that memory stays bounded. At least one. */
size_t batch_length(entry_vec entries);

/*
 * Facts for each entry, in `arena`, without their types. The entries are of one cache, where
 * failures are recorded.
 */
struct image_facts *load_facts(entry_vec entries, struct arena *arena);

/* The name of the first part that is not as it was stored; NULL if all are. */
const char *corrupt_part(const struct entry *entry, const struct image_facts *facts);
