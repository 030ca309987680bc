/*
 * A body's instances are JSON, so that the cache's SQL views can read them. One array for each:
 *
 *   [function, parent, entry, call file, call line, flags, [start, size, start, size, ...]]
 *
 * `entry` counts from the body's entry, and each `start` from the instance's. No parent, or no
 * file, is -1. `flags` is twice the entry view, plus one if called from the definition.
 *
 * As plain text that would make a vmlinux 20% larger in the cache, and the sqlite3 shell cannot
 * decompress. But the text has so few symbols that each fits in half a byte, and SQL gets it back
 * with hex() and replace(). 0 to 9 are themselves, the outer "[[" and "]]]" are left out, and the
 * rest are:
 *
 *   A  ,      B  ,[      C  ]],[      D  -      E  ,[0,      F  nothing: it fills the last byte
 */
#pragma once

#include "base/buffer.h"
#include "facts/image.h"

void body_pack(const struct body *body, struct buffer *out);
/* NULL if corrupt. */
struct body *body_unpack(uint32_t id, const struct body_row *row, struct arena *arena);

/* A function_row's `bodies`: each id's distance from the one before, as varints. */
u32_vec body_list_unpack(struct bytes packed, struct arena *arena);
