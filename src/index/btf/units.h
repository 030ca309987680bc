/*
 * Tells which FUNCs came from one compilation unit. Before version 1.25, pahole takes the first
 * function of each name that it meets, even a static one that is only inlined, while the symbol of
 * that name is another unit's. Only the FUNC's position reveals that.
 */
#pragma once

#include "index/btf/parse.h"

/* Sets the `size` of each FUNC. `base_strings` is where the file's own strings start. */
void number_units(struct btf_file *file, uint32_t base_strings);
