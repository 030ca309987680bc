#include <elf.h>

#include "arch/arch.h"

enum dwarf_register {
	NONE = -1,
	RAX,
	RDX,
	RCX,
	RBX,
	RSI,
	RDI,
	RBP,
	RSP,
	R8,
	R9,
	R10,
	R11,
	R12,
	R13,
	R14,
	R15
};

static const struct arch_relocation relocations[] = {
	{ R_X86_64_NONE, 0, false },     { R_X86_64_64, 8, false },
	{ R_X86_64_32, 4, false },       { R_X86_64_32S, 4, false },
	{ R_X86_64_PC32, 4, true },      { R_X86_64_PLT32, 4, true },
	{ R_X86_64_PC64, 8, true },      { R_X86_64_DTPOFF32, 4, false },
	{ R_X86_64_DTPOFF64, 8, false },
};

/* regoffset_table. %ip has no DWARF number here: a probe sees it one past its breakpoint. */
static const struct arch_register registers[] = {
	{ "r15", R15, 0 },   { "r14", R14, 8 },   { "r13", R13, 16 },     { "r12", R12, 24 },
	{ "bp", RBP, 32 },   { "bx", RBX, 40 },   { "r11", R11, 48 },     { "r10", R10, 56 },
	{ "r9", R9, 64 },    { "r8", R8, 72 },    { "ax", RAX, 80 },      { "cx", RCX, 88 },
	{ "dx", RDX, 96 },   { "si", RSI, 104 },  { "di", RDI, 112 },     { "orig_ax", NONE, 120 },
	{ "ip", NONE, 128 }, { "cs", NONE, 136 }, { "flags", NONE, 144 }, { "sp", RSP, 152 },
	{ "ss", NONE, 160 },
};

static const uint16_t argument_registers[] = { RDI, RSI, RDX, RCX, R8, R9 };

const struct arch arch_x86_64 = {
	.name = "x86_64",
	.machine = EM_X86_64,
	.pointer_size = 8,
	.is_supported = true,
	.relocations = relocations,
	.relocation_count = ARRAY_SIZE(relocations),
	.relative_relocation = R_X86_64_RELATIVE,
	.registers = registers,
	.register_count = ARRAY_SIZE(registers),
	.stack_pointer = RSP,
	.result_register = RAX,
	.argument_registers = argument_registers,
	.argument_register_count = ARRAY_SIZE(argument_registers),
	.stack_arguments_offset = 8,
	.syscall_prefix = "__x64_",
	.syscall_registers = { RDI, RSI, RDX, R10, R8, R9 },
};
