/* Lists typedefs and enumerators by name, and their units if a name has several meanings. */
#pragma once

#include "facts/table_pack.h"
#include "index/dwarf/unit_facts.h"

/* Appends the rows of CHUNK_TYPE_NAMES. `types` has each of the image's types once. */
void list_type_names(const type_record_vec *types, const struct unit_facts *units,
                     size_t unit_count, table *rows);
