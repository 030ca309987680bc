/* The operations of a DWARF expression, each with its operands. */
#pragma once

#include "dwarf/abbrev.h"

/* A family of operations is given as its general member: DW_OP_breg5 as DW_OP_bregx. */
struct operation {
	uint8_t code;
	uint64_t first;
	uint64_t second;
	struct bytes block;
};

/* False if the operation is unknown or truncated; nothing after it can then be read. */
bool read_operation(struct reader *in, struct unit_format format, struct operation *operation);
