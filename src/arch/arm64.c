#include <elf.h>

#include "arch/arch.h"

enum {
	NONE = -1,
	SP = 31,
	R_AARCH64_OLD_NONE = 256, /* withdrawn from the ABI; the module loader still takes it */
};

static const struct arch_relocation relocations[] = {
	{ R_AARCH64_NONE, 0, false },  { R_AARCH64_OLD_NONE, 0, false },
	{ R_AARCH64_ABS64, 8, false }, { R_AARCH64_ABS32, 4, false },
	{ R_AARCH64_ABS16, 2, false }, { R_AARCH64_PREL64, 8, true },
	{ R_AARCH64_PREL32, 4, true }, { R_AARCH64_PREL16, 2, true },
};

#define X(number)                                   \
	{                                           \
		"x" #number, (number), 8 * (number) \
	}

/* regoffset_table */
static const struct arch_register registers[] = {
	X(0),
	X(1),
	X(2),
	X(3),
	X(4),
	X(5),
	X(6),
	X(7),
	X(8),
	X(9),
	X(10),
	X(11),
	X(12),
	X(13),
	X(14),
	X(15),
	X(16),
	X(17),
	X(18),
	X(19),
	X(20),
	X(21),
	X(22),
	X(23),
	X(24),
	X(25),
	X(26),
	X(27),
	X(28),
	X(29),
	X(30),
	{ "lr", NONE, 240 },
	{ "sp", SP, 248 },
	{ "pc", NONE, 256 },
	{ "pstate", NONE, 264 },
};

static const uint16_t argument_registers[] = { 0, 1, 2, 3, 4, 5, 6, 7 };

const struct arch arch_arm64 = {
	.name = "aarch64",
	.machine = EM_AARCH64,
	.pointer_size = 8,
	.is_supported = true,
	.relocations = relocations,
	.relocation_count = ARRAY_SIZE(relocations),
	.relative_relocation = R_AARCH64_RELATIVE,
	.registers = registers,
	.register_count = ARRAY_SIZE(registers),
	.stack_pointer = SP,
	.result_register = 0,
	.argument_registers = argument_registers,
	.argument_register_count = ARRAY_SIZE(argument_registers),
	.stack_arguments_offset = 0,
	.syscall_prefix = "__arm64_",
	.syscall_registers = { 0, 1, 2, 3, 4, 5 },
};
