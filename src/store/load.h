/* Images read back into the facts that they were stored from, for copying and checking. */
#pragma once

#include "store/cached_image.h"

/* How many of the first images to load together, so that memory stays bounded. At least one. */
size_t batch_length(cached_image_vec images);

/*
 * Facts for each image, in `arena`, without their types. The images are of one cache, where
 * failures are recorded.
 */
struct image_facts *load_facts(cached_image_vec images, struct arena *arena);

/* The name of the first part that is not as it was stored; NULL if all are. */
const char *corrupt_part(const struct cached_image *image, const struct image_facts *facts);
