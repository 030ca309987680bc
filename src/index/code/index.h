/* PART_CODE and PART_FEATURES: what the kernel will look at before it accepts a probe. */
#pragma once

#include "elf/elf.h"

/* The rank of each part that this file can supply (see struct identity). Both are cheap. */
uint8_t code_rank(struct elf_image *elf);
uint8_t features_rank(struct elf_image *elf);

/* Each appends its chunks, unsorted, and its notes to `facts`. */
MUST_CHECK struct error *index_code(struct elf_image *elf, struct image_facts *facts);
MUST_CHECK struct error *index_features(struct elf_image *elf, struct image_facts *facts);
