/*
 * On x86 since Linux 6.2 every function has a second symbol, __pfx_NAME, for the padding in front
 * of it: a third of all symbols. Those get no row of their own. The function's row has the
 * padding's size.
 */
#pragma once

#include "facts/symbol.h"

#define PADDING_PREFIX "__pfx_"
/* For a symbol that another's row stands for. */
#define PADDING_FOLDED UINT16_MAX

/*
 * For each of `symbols`, which are sorted by name, then place: the size of its padding, or 0, or
 * PADDING_FOLDED. The caller frees the array.
 */
uint16_t *fold_padding(const symbol_vec *symbols);
struct symbol padding_symbol(const struct symbol *function, uint32_t size, struct arena *arena);
/*
 * What a function's name starts with if its padding's starts with `start`; NULL if no padding's
 * does.
 */
const char *padded_name_start(const char *start);
