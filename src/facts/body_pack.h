/*
 * A body's instances as JSON, which the cache's SQL views read too. One array for each:
 *
 *   [function, parent, entry, call file, call line, marks, [start, size, start, size, ...]]
 *
 * `entry` counts from the body's entry, and each `start` from the instance's. No parent, or no
 * file, is -1. `marks` is twice the entry view, plus one if called from the definition.
 */
#pragma once

#include "base/buffer.h"
#include "facts/image.h"

void body_pack(const struct body *body, struct buffer *out);
/* NULL if damaged. */
struct body *body_unpack(uint32_t id, const struct body_row *row, struct arena *arena);

/* A function_row's `bodies`: each id's distance from the one before, as varints. */
u32_vec body_list_unpack(struct bytes packed, struct arena *arena);
