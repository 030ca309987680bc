/* What `list`, `rm` and `export` share: choosing among the cache's items, and describing them. */
#pragma once

#include "cli/session.h"
#include "output/json.h"
#include "store/inventory.h"

/* What inventory.h takes for a -k or -m: a path or `running` becomes a build-id. */
MUST_CHECK struct error *cached_name(struct inventory *inventory, const char *typed,
                                     enum image_kind kind, const char **name);
/* The builds that -k and --all-kernels name; none without them. */
MUST_CHECK struct error *selected_builds(struct inventory *inventory,
                                         const struct selection *selection, build_vec *builds);
MUST_CHECK struct error *choose_module(struct inventory *inventory, build_vec builds,
                                       const char *typed);

struct item_counts {
	size_t kernels;
	size_t modules;
};

struct item_counts count_chosen(const struct inventory *inventory);
/* "2 kernels and 1 module" */
void append_counts(struct buffer *out, struct item_counts counts);
/* {"kind", "name", "release", "arch", "build_id"}, for the caller to add to. */
json_t *json_item(const struct item *item);
/* {KEY: [each chosen item]} as a whole document. */
void append_chosen_json(struct buffer *out, const struct inventory *inventory, const char *key);
