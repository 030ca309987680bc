/* The output of the commands that manage the cache: list, rm, export and verify. */
#pragma once

#include "base/buffer.h"
#include "store/inventory.h"
#include "store/verify.h"

/* Each of these prints the chosen items. Those of `list` need the inventory's transaction. */

void print_inventory(struct buffer *out, struct inventory *inventory);
/*
 * For a terminal, in 100 columns. With `count_modules`, a cached kernel's modules get one line with
 * their number, not a row each.
 */
void print_inventory_table(struct buffer *out, struct inventory *inventory, bool count_modules);
/* The values that -k takes or, with `modules`, that -m takes. */
void print_inventory_names(struct buffer *out, struct inventory *inventory, bool modules);
void print_inventory_json(struct buffer *out, struct inventory *inventory);

/* The modules of the builds in `whole` are only counted. */
void print_removed(struct buffer *out, const struct inventory *inventory, build_vec whole,
                   bool is_dry_run);
void print_removed_json(struct buffer *out, const struct inventory *inventory);

void print_exported(struct buffer *out, const struct inventory *inventory);
void print_exported_json(struct buffer *out, const struct inventory *inventory);

/* The text is empty if there are problems, which belong on standard error. */
void print_verification(struct buffer *out, const struct verification *result);
void print_verification_json(struct buffer *out, const struct verification *result);
