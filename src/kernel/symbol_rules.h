/* The kernel's checks that apply to a whole symbol, which in kallsyms extends to the next one. */
#pragma once

#include "kernel/features.h"
#include "kernel/refusal.h"

bool is_blacklisted(struct image *image, place_t place);
/* Whether the kernel may read past a module's text when it decodes this symbol to its end. */
bool overruns_module_text(struct kernel *kernel, struct image *image, struct symbol_group symbol);
/* `symbol` is from image_kallsyms_at, and not empty. */
enum refusal symbol_refusal(struct kernel *kernel, struct image *image, struct symbol_group symbol);
