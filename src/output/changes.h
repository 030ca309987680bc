/* The result of `diff`. */
#pragma once

#include "lookup/diff.h"

/* A row for each change, other than CHANGE_ABSENT. */
void print_changes(struct buffer *out, const spec_diff_vec *diffs);
void print_changes_json(struct buffer *out, struct target *before, struct target *after,
                        const spec_diff_vec *diffs);
