/* The operations of a DWARF expression, each with its operands. */
#pragma once

#include "dwarf/abbrev.h"

/* A family of opcodes is normalized to its general form: DW_OP_breg5 to DW_OP_bregx. */
struct operation {
	uint8_t code;
	uint64_t first;
	uint64_t second;
	struct bytes block;
};

/* False if the operation is unknown or truncated; nothing after it can then be read. */
bool read_operation(struct reader *in, struct unit_format format, struct operation *operation);
