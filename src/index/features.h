/* PART_FEATURES: what a kernel's symbols and its tracefs README show of its kprobe events. */
#pragma once

#include "elf/elf.h"

/* The rank that this file has for the part (see struct identity). */
uint8_t features_rank(struct elf_image *elf);

/* Appends its chunk to `facts`. */
MUST_CHECK struct error *index_features(struct elf_image *elf, struct image_facts *facts);
