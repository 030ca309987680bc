/* An image's jumps. None are found without FACT_INSTRUCTIONS. */
#pragma once

#include "facts/jump.h"
#include "target/target.h"

/* Those that start in a range, by place. They may be the image's own: do not change them. */
jump_vec image_jumps_in(struct image *image, struct range range, struct arena *arena);
