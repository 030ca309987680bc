/* Indexes the DWARF of an ELF image. */
#pragma once

#include "dwarf/unit.h"
#include "elf/elf.h"
#include "index/dwarf/frames.h"

/* These two find the sections, which live as long as the image. */
MUST_CHECK struct error *read_dwarf_file(struct elf_image *elf, struct runner *runner,
                                         struct dwarf_file *file);
MUST_CHECK struct error *read_frame_section(struct elf_image *elf, struct frame_section *frames);

/*
 * Fills the DWARF rows of `facts`, and appends its chunks, unsorted. `dwz` is the supplementary
 * file, whose build-id the caller has checked, or NULL. `runner` may be NULL. Unless
 * `only_functions` is empty, the units that have none of them are left empty.
 */
MUST_CHECK struct error *index_dwarf(struct elf_image *elf, struct elf_image *dwz,
                                     string_vec only_functions, struct runner *runner,
                                     struct image_facts *facts);
