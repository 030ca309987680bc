/* Which definitions an image's tags have, and where that depends on the unit. */
#pragma once

#include "facts/table_pack.h"
#include "index/dwarf/unit_facts.h"

/* Appends the rows of CHUNK_TAGS. `types` has each of the image's types once. */
void list_tags(const type_record_vec *types, const struct unit_facts *units, size_t unit_count,
               table *rows);
