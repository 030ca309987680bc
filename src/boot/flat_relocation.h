/* Gives the pointers of a flat image the values that they have at its link address. */
#pragma once

#include "boot/flat_format.h"

/*
 * An Image does not say at which address it was linked, nor where its relocations are. This finds
 * the address of its first byte, rebases `table`, which was decoded from the whole Image, and
 * applies the relocations in place.
 */
MUST_CHECK struct error *relocate_flat_image(const struct flat_format *format, uint8_t *memory,
                                             size_t size, struct kallsyms_table *table,
                                             uint64_t *start);

/* For an image whose header gives both. */
MUST_CHECK struct error *apply_listed_relocations(const struct flat_header *header, uint8_t *memory,
                                                  size_t size);
