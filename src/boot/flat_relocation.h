/* An arm64 Image does not say at which address it was linked, nor where its relocations are. */
#pragma once

#include "boot/flat_format.h"

/*
 * Finds the address of the Image's first byte, rebases `table`, which was decoded from the whole
 * Image, and applies the Image's relocations in place.
 */
MUST_CHECK struct error *relocate_flat_image(const struct flat_format *format, uint8_t *memory,
                                             size_t size, struct kallsyms_table *table,
                                             uint64_t *start);
