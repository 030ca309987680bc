/* The calls in an image's code. None are found without FACT_CALLS. */
#pragma once

#include "facts/call.h"
#include "target/target.h"

/* Those that start in a range, by place. They may be the image's own: do not change them. */
call_vec image_calls_in(struct image *image, struct range range, struct arena *arena);
/* The image's own calls of the function that starts at `callee`, by place. */
call_vec image_calls_to(struct image *image, place_t callee, struct arena *arena);
/* A module's calls of an undefined symbol, by place. */
call_vec image_calls_of_import(struct image *module, const char *name, struct arena *arena);

/* The target's modules that may call a name that they import. Others with FACT_CALLS do not. */
image_vec target_modules_calling(struct target *target, const char *name);
