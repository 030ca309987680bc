/* PART_SYMBOLS: an image's symbols, by name and by place. */
#pragma once

#include "elf/elf.h"

/* Fills `facts->symbols`, and appends its chunks. */
MUST_CHECK struct error *index_symbols(struct elf_image *elf, struct image_facts *facts);
