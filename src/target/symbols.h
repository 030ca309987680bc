/* An image's symbols, by place. target.h finds them by name. */
#pragma once

#include "target/target.h"

/* The last group at or before `place` in its section. */
struct symbol_group image_symbols_at(struct image *image, place_t place);
/*
 * The same among the symbols that kallsyms has: the kernel's idea of the symbol that holds a
 * place. `symbols[0]` is the name that it prints, and `end` is where it thinks that one ends.
 */
struct symbol_group image_kallsyms_at(struct image *image, place_t place);
/* The first group after `place` in its section. */
struct symbol_group image_symbols_after(struct image *image, place_t place);
