/*
 * An orphan is a base (deltas.h) whose own image is gone. While several images have deltas against
 * it, it still saves space. Once only one has, that image is smaller with whole chunks.
 */
#pragma once

#include "base/map.h"
#include "store/cache.h"

/*
 * Makes whole each delta against an orphan that no other image needs, and adds the blobs that it
 * had to the set `released`. A corrupt delta stays as it is.
 */
void release_orphans(struct cache *cache, struct map *released);
