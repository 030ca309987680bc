/*
 * Which FUNC describes a symbol's code. pahole before 1.25 writes the first function of a name that
 * it meets, even one that its unit only inlines; with -j, each thread writes its own first. So a
 * FUNC counts only if its unit (index/btf/units.h) is the one whose code the symbol lies in.
 */
#pragma once

#include "target/symbols.h"

/*
 * `functions` are the FUNCs of `name`, the symbol's name in the source. Sets `chosen` to one of
 * them and returns NULL, or returns why none is certain.
 */
const char *btf_function_of(struct image *image, const struct symbol *symbol, const char *name,
                            u32_vec functions, uint32_t *chosen);
