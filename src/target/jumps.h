/* An image's jumps. One whose code is unknown has none. */
#pragma once

#include "facts/jump.h"
#include "target/target.h"

/* Those that start in a range, by place. */
jump_vec image_jumps_in(struct image *image, struct range range, struct arena *arena);
