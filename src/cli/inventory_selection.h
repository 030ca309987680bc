/* Turns -k and -m into items of the cache's inventory, for `list`, `rm` and `export`. */
#pragma once

#include "cli/selection.h"
#include "store/inventory.h"

/* Turns a path or `running` into a build-id, for inventory.h. Other names are unchanged. */
MUST_CHECK struct error *cached_name(struct inventory *inventory, const char *typed,
                                     enum image_kind kind, const char **name);
/* The builds that -k and --all-kernels name; none without them. */
MUST_CHECK struct error *selected_builds(struct inventory *inventory,
                                         const struct selection *selection, build_vec *builds);
/* Marks the module that one -m names as chosen, among those of `builds`. */
MUST_CHECK struct error *choose_module(struct inventory *inventory, build_vec builds,
                                       const char *typed);
