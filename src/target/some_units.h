/*
 * Keeps a kernel that has DWARF_OF_SOME_UNITS from giving a wrong answer. Each reader whose result
 * another unit could change calls one of these. snapshot_finish then fails, as for corruption, and
 * the query starts again with all units. They do nothing for any other image.
 */
#pragma once

#include "target/target.h"

static inline bool image_lacks_units(const struct image *image)
{
	return image->identity.ranks[PART_DWARF] == DWARF_OF_SOME_UNITS;
}

void need_all_units(struct image *image);
/* For a look-up by a function's exact name. */
void need_units_with_function(struct image *image, const char *name);
