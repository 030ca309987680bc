/* From a location, as the debug info states it, to the operands that a probe can read. */
#pragma once

#include "values/context.h"

/* Unavailable if struct pt_regs does not hold the register. */
struct operand register_operand(const struct probe_context *context, unsigned dwarf_number);
/* One for each of the location's pieces. `image` is the one that has the location. */
operand_vec location_operands(const struct probe_context *context, struct image *image,
                              const struct location *location);
