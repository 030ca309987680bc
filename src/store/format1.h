/*
 * Caches of format version 1. A reader uses the file as it is, through temporary views that show
 * it as the current format. A writer migrates it.
 */
#pragma once

#include "store/db.h"
#include "store/digest.h"

void format1_add_adapter(struct cache *cache);
void format1_remove_adapter(struct cache *cache);

/* These stand in for the rows of tables `part` and `module_index`, which format 1 lacks. */
void format1_read_parts(struct cached_image *image);
struct digests format1_read_digests(const struct cached_image *image);
void format1_modules_defining(struct cache *cache, uint32_t release_id, type_id tag, u32_vec *ids);

/*
 * Inside a write transaction, replaces the tables by those of the current format, and drops the
 * views. What was corrupt stays so, and can still be removed or indexed again.
 */
void format1_migrate(struct cache *cache);
