/* WORD:* and WORD:NAME are a module's functions, or a function's lines and one of its labels. */
#pragma once

#include "plan/spec.h"
#include "target/target.h"

/*
 * The spec as it is meant for all the kernels that were chosen with `target`. That is `spec`
 * itself, or a copy that lives as long as the target.
 */
const struct spec *spec_as_meant(struct target *target, const struct spec *spec);
