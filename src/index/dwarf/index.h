/* PART_DWARF: all that an image's DWARF says. */
#pragma once

#include "dwarf/unit.h"
#include "elf/elf.h"
#include "index/dwarf/frames.h"

/* These two find the sections, which live as long as the image. */
MUST_CHECK struct error *read_dwarf_file(struct elf_image *elf, struct runner *runner,
                                         struct dwarf_file *file);
MUST_CHECK struct error *read_frame_section(struct elf_image *elf, struct frame_section *frames);

/*
 * Fills the debug rows of `facts`, and appends its chunks, unsorted. `alternate` is the file
 * that .gnu_debugaltlink names, already checked, or NULL. `runner` may be NULL.
 */
MUST_CHECK struct error *index_debug(struct elf_image *elf, struct elf_image *alternate,
                                     struct runner *runner, struct image_facts *facts);
