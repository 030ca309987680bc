/* What a module's undefined symbols are resolved to when it is loaded. */
#pragma once

#include "target/target.h"

/* The symbols that an import of this name may get, as a rule one. In the target's arena. */
symbol_hit_vec import_definitions(struct target *target, const char *name);

/* The names under which modules can import the code at a place. In `arena`. */
string_vec importable_names(struct image_place at, struct arena *arena);
