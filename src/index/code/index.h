/* PART_CODE: what the kernel will look at before it accepts a probe. */
#pragma once

#include "elf/elf.h"

/* The rank that this file has for the part (see struct identity). */
uint8_t code_rank(struct elf_image *elf);

/* Appends its chunks, unsorted, and its notes to `facts`. */
MUST_CHECK struct error *index_code(struct elf_image *elf, struct image_facts *facts);
