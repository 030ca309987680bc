/*
 * Lists the definitions of each struct, union and enum tag, and their units if there are several.
 */
#pragma once

#include "facts/table_pack.h"
#include "index/dwarf/unit_facts.h"

/*
 * Appends the rows of CHUNK_TAGS. `types` has each of the image's types once. If the image
 * `lacks_units`, any tag may have another definition there, so each is listed with its units.
 */
void list_tags(const type_record_vec *types, const struct unit_facts *units, size_t unit_count,
               bool lacks_units, table *rows);
