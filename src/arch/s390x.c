/* s390x: its registers, convention and relocations, and what its kprobes can step. */
#include <elf.h>

#include "arch/arch.h"
#include "base/banner.h"
#include "base/reader.h"

enum {
	RETURN_REGISTER = 14,
	STACK_POINTER = 15,
};

/* (S + A - P) >> 1: a branch counts in halfwords. */
static bool relocate_halfwords(const struct relocation_site *site)
{
	put_fixed(site->field, (site->value - site->address) >> 1, site->size, true);
	return true;
}

static const struct arch_relocation relocations[] = {
	{ R_390_NONE, 0, NULL },
	{ R_390_8, 1, NULL },
	{ R_390_16, 2, NULL },
	{ R_390_32, 4, NULL },
	{ R_390_64, 8, NULL },
	{ R_390_PC16, 2, relocate_pc_relative },
	{ R_390_PC32, 4, relocate_pc_relative },
	{ R_390_PC64, 8, relocate_pc_relative },
	{ R_390_PC16DBL, 2, relocate_halfwords },
	{ R_390_PLT16DBL, 2, relocate_halfwords },
	{ R_390_PC32DBL, 4, relocate_halfwords },
	{ R_390_PLT32DBL, 4, relocate_halfwords },
};

/* Offsets in struct pt_regs. */
#define GPR(number) (24 + 8 * (number))
#define ORIG_GPR2 GPR(16)

#define R(number)                                        \
	{                                                \
		"r" #number, (number), GPR(number), NULL \
	}

/* regs_query_register_offset */
static const struct arch_register registers[] = {
	R(0), R(1), R(2),  R(3),  R(4),  R(5),  R(6),  R(7),
	R(8), R(9), R(10), R(11), R(12), R(13), R(14), R(15),
};

static const uint16_t argument_registers[] = { 2, 3, 4, 5, 6 };

/* The ELF ABI's "Parameter Passing": only a struct that has the size of an integer goes as one. */
static bool is_passed_by_reference(struct abi_type type)
{
	return type.size > 8 || __builtin_popcountll(type.size) != 1;
}

/* A narrow value is at the end of its stack slot. */
static struct abi_location next_argument(struct abi_call *call, struct abi_type type)
{
	struct abi_location location = call->registers < ARRAY_SIZE(argument_registers)
	                                       ? abi_take_registers(call, argument_registers, 1)
	                                       : abi_take_stack(call, 8);

	location.by_reference = is_passed_by_reference(type);
	if (location.pieces[0].on_stack && !location.by_reference)
		location.pieces[0].offset += 8 - (int64_t)type.size;
	return location;
}

static bool is_returned_in_memory(struct abi_type type)
{
	return type.is_aggregate || type.size > 8;
}

static bool reserve_result_pointer(struct abi_call *call, struct abi_type result)
{
	call->registers += is_returned_in_memory(result);
	return true;
}

/* The callee need not preserve the address of a result in memory. */
static bool locate_result(struct abi_type type, struct abi_location *location)
{
	size_t words = !is_returned_in_memory(type);

	*location = abi_take_registers(&(struct abi_call){ 0 }, argument_registers, words);
	return !words || type.is_plain;
}

static const struct calling_convention convention = {
	.stack_pointer = STACK_POINTER,
	.frame_pointer = 11,
	.entry_cfa_offset = 160, /* the register save area, which the caller provides */
	.result_register = 2,
	.argument_registers = argument_registers,
	.argument_register_count = ARRAY_SIZE(argument_registers),
	.passes_empty_structs = true,
	.reserve_result_pointer = reserve_result_pointer,
	.next_argument = next_argument,
	.result = locate_result,
};

enum {
	BRANCH = CLASS_LEAVES | CLASS_DIRECT,
	CALL = CLASS_LEAVES | CLASS_CALL,
	COMPUTED = CLASS_LEAVES | CLASS_COMPUTED_JUMP,
	ALWAYS = 15, /* a condition mask */
};

/* probe_is_prohibited_opcode, but for the opcodes that the kernel's disassembler does not know. */
static bool is_prohibited(const uint8_t *code)
{
	switch (code[0]) {
	case 0x0b: /* bsm */
	case 0x0c: /* bassm */
	case 0x44: /* ex */
	case 0x83: /* diag */
	case 0xac: /* stnsm */
	case 0xad: /* stosm */
		return true;
	case 0xc6:
		return !(code[1] & 0xf); /* exrl */
	}
	switch (code[0] << 8 | code[1]) {
	case 0x0101: /* pr */
	case 0xb218: /* pc */
	case 0xb228: /* pt */
	case 0xb240: /* bakr */
	case 0xb258: /* bsg */
	case 0xb25a: /* bsa */
	case 0xb2f8: /* tend */
	case 0xb98d: /* epsw */
	case 0xe560: /* tbegin */
	case 0xe561: /* tbeginc */
		return true;
	default:
		return false;
	}
}

/* A branch on a condition mask. One that is never taken is how a nop is written. */
static unsigned on_condition(const uint8_t *code, unsigned classes)
{
	unsigned mask = code[1] >> 4;

	if (!mask)
		return CLASS_NOP;
	if (classes & CLASS_DIRECT)
		return classes | (mask == ALWAYS ? CLASS_ALWAYS_JUMPS : 0);
	return classes | (mask == ALWAYS ? 0 : CLASS_CONDITIONAL);
}

/* The opcodes that start with ec, by their last byte. */
static unsigned compare_and_branch_classes(uint8_t opcode)
{
	switch (opcode) {
	case 0x44 ... 0x45: /* brxhg, brxlg */
	case 0x64 ... 0x65: /* cgrj, clgrj */
	case 0x76 ... 0x77: /* crj, clrj */
	case 0x7c ... 0x7f: /* cgij, clgij, cij, clij */
		return BRANCH;
	case 0xe4 ... 0xe5: /* the same, to an address in a register */
	case 0xf6 ... 0xf7:
	case 0xfc ... 0xff:
		return COMPUTED | CLASS_CONDITIONAL;
	default:
		return 0;
	}
}

/* Register 0 as a branch's target means that it does not branch. */
static unsigned branch_classes(const uint8_t *code)
{
	unsigned low = code[1] & 0xf;

	switch (code[0]) {
	case 0x05: /* balr */
	case 0x0d: /* basr */
		return low ? CALL : 0;
	case 0x06: /* bctr */
		return low ? COMPUTED | CLASS_CONDITIONAL : 0;
	case 0x07: /* bcr */
		if (!low)
			return code[1] ? 0 : CLASS_NOP;
		return on_condition(code, low == RETURN_REGISTER ? CLASS_LEAVES : COMPUTED);
	case 0x45: /* bal */
	case 0x4d: /* bas */
		return CALL;
	case 0x46:          /* bct */
	case 0x86 ... 0x87: /* bxh, bxle */
		return COMPUTED | CLASS_CONDITIONAL;
	case 0x47: /* bc */
		return on_condition(code, COMPUTED);
	case 0x84 ... 0x85: /* brxh, brxle */
		return BRANCH;
	case 0xa7: /* brc, bras, brct, brctg */
	case 0xc0: /* brcl, brasl */
		if (low == 4)
			return on_condition(code, BRANCH);
		if (low == 5)
			return BRANCH | CALL;
		return code[0] == 0xa7 && (low == 6 || low == 7) ? BRANCH : 0;
	case 0xb2: /* lpswe */
		return code[1] == 0xb2 ? CLASS_LEAVES | CLASS_CONDITIONAL : 0;
	case 0xcc: /* brcth */
		return low == 6 ? BRANCH : 0;
	case 0xe3: /* bic */
		return code[5] == 0x47 ? on_condition(code, COMPUTED) : 0;
	case 0xeb: /* lmg up to r15. gcc then returns through whichever register is free */
		return code[5] == 0x04 && low == STACK_POINTER ? CLASS_POPS_FRAME : 0;
	case 0xec:
		return compare_and_branch_classes(code[5]);
	default:
		return 0;
	}
}

static int32_t branch_displacement(const uint8_t *code)
{
	struct reader in = reader_of((struct bytes){ code + 2, code[0] >> 4 == 0xc ? 4 : 2 });

	in.big_endian = true;
	return reader_left(&in) == 4 ? (int32_t)(uint32_t)(read_fixed(&in, 4) * 2)
	                             : (int16_t)read_fixed(&in, 2) * 2;
}

static struct instruction decode(const uint8_t *code, size_t size)
{
	uint8_t length = code[0] < 0x40 ? 2 : code[0] < 0xc0 ? 4 : 6;

	if (size < length)
		return (struct instruction){ .length = 2, .classes = CLASS_UNSTEPPABLE };
	/* can_probe takes any such opcode for another debugger's breakpoint. */
	if (!code[0])
		return (struct instruction){ .length = 2,
			                     .classes = CLASS_UNSTEPPABLE | CLASS_ENDS_DECODING };

	unsigned classes = is_prohibited(code) ? CLASS_UNSTEPPABLE : branch_classes(code);
	return (struct instruction){
		.length = length,
		.classes = classes,
		.displacement = classes & CLASS_DIRECT ? branch_displacement(code) : 0,
	};
}

static const struct text_area blacklisted_areas[] = {
	{ "__irqentry_text_start", "__irqentry_text_end", 0 },
	{ 0 },
};

/* Expolines. The first row that matches counts. */
static const struct thunk thunks[] = {
	{ "__fentry__", BRANCH_IS_NO_CALL },
	{ "_mcount", BRANCH_IS_NO_CALL },
	{ "__s390_indirect_jump_r14", BRANCH_IS_NO_CALL },
	{ "__s390_indirect_jump_r", BRANCH_THROUGH_POINTER },
	{ 0 },
};

static const struct alternative_layout alternative_layouts[] = {
	{ .size = 11, .feature_size = 2, .has_one_length = true },
	{ .size = 12, .feature_size = 2 },
	{ .size = 13, .feature_size = 4, .has_one_length = true },
	{ 0 },
};

static const struct code_rules code_rules = {
	.unit = 2,
	.decode = decode,
	.thunks = thunks,
	.ftrace_section = "__mcount_loc",
	.refuses_fixup_site = true,
	.refuses_fixup_site_since = RELEASE(7, 3),
	.slot_allocator = "alloc_s390_insn_page",
	.slot_count = 4096 / 6, /* kprobes_insn_page, and the longest instruction */
	.blacklisted_areas = blacklisted_areas,
	.alternative_layouts = alternative_layouts,
};

/* arch/s390/kernel/syscalls/syscall.tbl */
static const struct renamed_syscall renamed_syscalls[] = {
	COMMON_RENAMED_SYSCALLS,
	STAT_RENAMED_SYSCALLS,
	{ "sys_fadvise64", "sys_fadvise64_64" },
	{ "sys_ipc", "sys_s390_ipc" },
	{ "sys_mmap", "sys_old_mmap" },
	{ "sys_personality", "sys_s390_personality" },
	{ "sys_umount", "sys_oldumount" },
	{ 0 },
};

const struct arch arch_s390x = {
	.name = "s390x",
	.machine = EM_S390,
	.pointer_size = 8,
	.big_endian = true,
	.relocations = relocations,
	.relocation_count = ARRAY_SIZE(relocations),
	.relative_relocation = R_390_RELATIVE,
	.registers = registers,
	.register_count = ARRAY_SIZE(registers),
	.convention = &convention,
	.syscall_prefix = "__s390x_",
	.direct_wrappers_until = RELEASE(5, 12),
	.syscall_argument_offsets = { ORIG_GPR2, GPR(3), GPR(4), GPR(5), GPR(6), GPR(7) },
	.syscalls = { .renamed = renamed_syscalls },
	.code = &code_rules,
};
