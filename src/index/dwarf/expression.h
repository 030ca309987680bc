/* Evaluates a DWARF location expression symbolically, to a struct piece for each DW_OP_piece. */
#pragma once

#include "dwarf/unit.h"
#include "facts/variable.h"
#include "index/dwarf/addresses.h"

struct expression_context {
	struct dwarf_unit *unit;
	struct address_map *data;
	struct arena *arena;            /* gets the pieces */
	const struct piece *frame_base; /* what DW_OP_fbreg adds to, as a location; or NULL */
};

/* Sets the location's pieces. An invalid expression gives a piece with BASE_UNKNOWN. */
void evaluate_expression(const struct expression_context *context, struct bytes expression,
                         struct location *location);

/* One piece that is a constant, or whose base says why it has no value. */
const struct piece *simple_piece(struct arena *arena, enum value_base base, int64_t constant);
