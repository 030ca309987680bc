/* The length and the opcode of an instruction in 64-bit mode. */
#pragma once

#include "base/macros.h"

enum x86_map {
	X86_INVALID, /* cut short, or too long; its length is given as 1 */
	X86_ONE_BYTE,
	X86_TWO_BYTE,   /* 0f */
	X86_THREE_BYTE, /* 0f 38, 0f 3a */
	X86_VECTOR,     /* VEX, EVEX, XOP */
};

struct x86_instruction {
	enum x86_map map;
	uint8_t length;
	uint8_t opcode;
	uint8_t modrm; /* 0 if it has none */
	uint8_t rex;
	uint8_t immediate_size;
	bool has_operand_prefix;
	bool has_address_prefix;
	bool has_rep_prefix;
};

void x86_decode(const uint8_t *code, size_t size, struct x86_instruction *x86);
/* Of a relative call or jump: its target, from its own start. */
int32_t x86_branch_displacement(const uint8_t *code, const struct x86_instruction *x86);
