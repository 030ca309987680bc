/* PART_DEBUG: all that an image's DWARF says. */
#pragma once

#include "elf/elf.h"

/*
 * Fills the debug rows of `facts`, and appends its chunks, unsorted. `alternate` is the file
 * that .gnu_debugaltlink names, already checked, or NULL. `runner` may be NULL.
 */
MUST_CHECK struct error *index_debug(struct elf_image *elf, struct elf_image *alternate,
                                     struct runner *runner, struct image_facts *facts);
