/* ppc64le: its registers, ELFv2 convention and relocations, and what its kprobes can step. */
#include <elf.h>

#include "arch/arch.h"
#include "base/banner.h"
#include "base/reader.h"

enum {
	NONE = -1,
	LINK = 65, /* DWARF numbers */
	CTR = 66,
};

static const struct arch_relocation relocations[] = {
	{ R_PPC64_NONE, 0, NULL },
	{ R_PPC64_ADDR32, 4, NULL },
	{ R_PPC64_ADDR64, 8, NULL },
	{ R_PPC64_UADDR32, 4, NULL },
	{ R_PPC64_UADDR64, 8, NULL },
	{ R_PPC64_REL32, 4, relocate_pc_relative },
	{ R_PPC64_REL64, 8, relocate_pc_relative },
};

#define GPR(number) (8 * (number)) /* its offset in struct pt_regs */
#define R(number)                                             \
	{ "r" #number, (number), GPR(number), NULL },         \
	{                                                     \
		"gpr" #number, NONE, GPR(number), "r" #number \
	}

/* regoffset_table */
static const struct arch_register registers[] = {
	/* clang-format off */
	R(0), R(1), R(2), R(3), R(4), R(5), R(6), R(7), R(8), R(9), R(10), R(11), R(12), R(13),
	R(14), R(15), R(16), R(17), R(18), R(19), R(20), R(21), R(22), R(23), R(24), R(25), R(26),
	R(27), R(28), R(29), R(30), R(31),
	/* clang-format on */
	{ "nip", NONE, 256, NULL },
	{ "msr", NONE, 264, NULL },
	{ "ctr", CTR, 280, NULL },
	{ "link", LINK, 288, NULL },
	{ "xer", NONE, 296, NULL },
	{ "ccr", NONE, 304, NULL },
	{ "softe", NONE, 312, NULL },
	{ "trap", NONE, 320, NULL },
	{ "dar", NONE, 328, NULL },
	{ "dsisr", NONE, 336, NULL },
};

static const uint16_t argument_registers[] = { 3, 4, 5, 6, 7, 8, 9, 10 };

/* The frame's header, then a slot for each argument register. */
#define STACK_ARGUMENTS (32 + 8 * ARRAY_SIZE(argument_registers))

/* ELFv2, "Parameter Passing in Registers": a struct of any size is passed word by word. */
static struct abi_location next_argument(struct abi_call *call, struct abi_type type)
{
	return abi_take_words(call, argument_registers, ARRAY_SIZE(argument_registers),
	                      (type.size + 7) / 8);
}

static bool is_returned_in_memory(struct abi_type type)
{
	return type.size > 16;
}

/* Up to eight floats come back in registers of their own. */
static bool reserve_result_pointer(struct abi_call *call, struct abi_type result)
{
	call->registers += is_returned_in_memory(result);
	return result.is_plain || !is_returned_in_memory(result);
}

/* The callee need not preserve the address of a result in memory. */
static bool locate_result(struct abi_type type, struct abi_location *location)
{
	size_t words = is_returned_in_memory(type) ? 0 : type.size > 8 ? 2 : 1;

	*location = abi_take_registers(&(struct abi_call){ 0 }, argument_registers, words);
	return type.is_plain;
}

static const struct calling_convention convention = {
	.stack_pointer = 1,
	.frame_pointer = 31,
	.stack_arguments_offset = STACK_ARGUMENTS,
	.result_register = 3,
	/* regs_return_value takes CR0.SO for a failed system call; compares copy it from XER. */
	.may_negate_retval = true,
	.argument_registers = argument_registers,
	.argument_register_count = ARRAY_SIZE(argument_registers),
	.reserve_result_pointer = reserve_result_pointer,
	.next_argument = next_argument,
	.result = locate_result,
};

#define NOP 0x60000000U
#define MFLR_R0 0x7c0802a6U
#define STD_R0_LR_SLOT 0xf8010010U /* std r0,16(r1) */
#define BCL_TO_NEXT 0x429f0005U    /* bcl 20,31,.+4, which only reads its own address */

enum {
	OP_PREFIX = 1,
	OP_TDI = 2,
	OP_TWI = 3,
	OP_BC = 16,
	OP_SC = 17,
	OP_B = 18,
	OP_BRANCH_UNIT = 19,
	OP_FIXED_POINT = 31,

	LINK_BIT = 1,
	ABSOLUTE_BIT = 2,
	REFUSED_BRANCH = CLASS_LEAVES | CLASS_UNSTEPPABLE,
};

static unsigned extended_opcode(uint32_t word)
{
	return word >> 1 & 0x3ff;
}

/* Its BO field ignores both the condition and the count register. */
static bool is_unconditional(uint32_t word)
{
	return (word >> 21 & 0x14) == 0x14;
}

static unsigned direct_branch_classes(uint32_t word, bool always_jumps)
{
	unsigned classes = CLASS_LEAVES | (word & LINK_BIT ? CLASS_CALL : 0);

	if (word & ABSOLUTE_BIT)
		return classes | (always_jumps ? 0 : CLASS_CONDITIONAL);
	return classes | CLASS_DIRECT |
	       (always_jumps && !(word & LINK_BIT) ? CLASS_ALWAYS_JUMPS : 0);
}

static unsigned register_branch_classes(uint32_t word, unsigned as_jump)
{
	if (word & LINK_BIT)
		return CLASS_LEAVES | CLASS_CALL;
	return CLASS_LEAVES | as_jump | (is_unconditional(word) ? 0 : CLASS_CONDITIONAL);
}

static unsigned branch_unit_classes(uint32_t word)
{
	switch (extended_opcode(word)) {
	case 16: /* bclr */
		return register_branch_classes(word, 0);
	case 528: /* bcctr */
	case 560: /* bctar */
		return register_branch_classes(word, CLASS_COMPUTED_JUMP);
	case 18:  /* rfid */
	case 38:  /* rfmci */
	case 39:  /* rfdi */
	case 50:  /* rfi */
	case 51:  /* rfci */
	case 82:  /* rfscv */
	case 274: /* hrfid */
	case 306: /* urfid */
	case 370: /* stop */
	case 402: /* doze */
	case 434: /* nap */
	case 466: /* sleep */
	case 498: /* rvwinkle */
		return REFUSED_BRANCH;
	default:
		return 0;
	}
}

static unsigned fixed_point_classes(uint32_t word)
{
	switch (extended_opcode(word)) {
	case 4:  /* tw */
	case 68: /* td */
		return REFUSED_BRANCH;
	case 146: /* mtmsr */
	case 178: /* mtmsrd */
		return CLASS_UNSTEPPABLE;
	default:
		return 0;
	}
}

/* can_single_step gives the unsteppable ones. */
static unsigned classes_of(uint32_t word)
{
	if (word == NOP)
		return CLASS_NOP;
	/* -mprofile-kernel puts these before the call of _mcount. */
	if (word == MFLR_R0 || word == STD_R0_LR_SLOT)
		return CLASS_PREAMBLE;
	switch (word >> 26) {
	case OP_TDI:
	case OP_TWI:
	case OP_SC:
		return REFUSED_BRANCH;
	case OP_BC:
		return word == BCL_TO_NEXT ? 0
		                           : direct_branch_classes(word, is_unconditional(word));
	case OP_B:
		return direct_branch_classes(word, true);
	case OP_BRANCH_UNIT:
		return branch_unit_classes(word);
	case OP_FIXED_POINT:
		return fixed_point_classes(word);
	default:
		return 0;
	}
}

static struct instruction decode(const uint8_t *code, size_t size)
{
	struct reader in = reader_of((struct bytes){ code, size });
	uint32_t word = (uint32_t)read_fixed(&in, 4);
	unsigned classes = classes_of(word), unused = word >> 26 == OP_B ? 6 : 16;

	if (word >> 26 == OP_PREFIX)
		return size < 8 ? (struct instruction){ .length = 4, .classes = CLASS_UNSTEPPABLE }
		                : (struct instruction){ .length = 8 };
	return (struct instruction){
		.length = 4,
		.classes = classes,
		.displacement =
			classes & CLASS_DIRECT ? (int32_t)((word & ~3U) << unused) >> unused : 0,
	};
}

/*
 * ppc_function_entry: two instructions that set r2 to the TOC. The module loader turns the large
 * code model's pair into the usual one.
 */
static unsigned local_entry_offset(struct bytes code)
{
	struct reader in = reader_of(code);
	uint32_t first = (uint32_t)read_fixed(&in, 4), second = (uint32_t)read_fixed(&in, 4);

	if (first == 0xe84cfff8 && second == 0x7c426214) /* ld r2,-8(r12); add r2,r2,r12 */
		return 8;
	/* addis r2,r12 or lis r2; addi r2,r2 */
	return (first >> 16 == 0x3c4c || first >> 16 == 0x3c40) && second >> 16 == 0x3842 ? 8 : 0;
}

/*
 * ftrace_call_adjust. A patchable entry is two nops, of which the second becomes the call, until
 * CONFIG_PPC_FTRACE_OUT_OF_LINE makes it one.
 */
static struct ftrace_site locate_ftrace_site(struct ftrace_entry entry)
{
	struct reader in = reader_of(entry.code);
	bool is_patchable = read_fixed(&in, 4) == NOP;

	return (struct ftrace_site){ .call = is_patchable && entry.release < RELEASE(6, 13) ? 4
		                                                                            : 0 };
}

/* arch_within_kprobe_blacklist */
static const struct text_area blacklisted_areas[] = {
	{ "_stext", "__head_end", 0 },
	{ 0 },
};

static const struct thunk thunks[] = {
	{ "_mcount", BRANCH_IS_NO_CALL },
	{ "_savegpr", BRANCH_IS_NO_CALL }, /* the prologues and epilogues of -Os */
	{ "_restgpr", BRANCH_IS_NO_CALL },
	{ 0 },
};

static const struct code_rules code_rules = {
	.unit = 4,
	.decode = decode,
	.thunks = thunks,
	.local_entry_offset = local_entry_offset,
	.entry_window = 16,
	.ftrace_section = "__patchable_function_entries",
	.locate_ftrace_site = locate_ftrace_site,
	.blacklisted_areas = blacklisted_areas,
};

/* arch/powerpc/kernel/syscalls/syscall.tbl */
static const struct renamed_syscall renamed_syscalls[] = {
	COMMON_RENAMED_SYSCALLS,
	STAT_RENAMED_SYSCALLS,
	{ "sys__llseek", "sys_llseek" },
	{ "sys__newselect", "sys_select" },
	{ "sys_personality", "sys_ppc64_personality" },
	{ "sys_ugetrlimit", "sys_getrlimit" },
	{ 0 },
};

const struct arch arch_ppc64le = {
	.name = "ppc64le",
	.machine = EM_PPC64,
	.pointer_size = 8,
	.relocations = relocations,
	.relocation_count = ARRAY_SIZE(relocations),
	.relative_relocation = R_PPC64_RELATIVE,
	.registers = registers,
	.register_count = ARRAY_SIZE(registers),
	.convention = &convention,
	/* With CONFIG_ARCH_HAS_SYSCALL_WRAPPER, which compat turns off. */
	.has_unprefixed_wrappers = true,
	.syscall_argument_offsets = { GPR(3), GPR(4), GPR(5), GPR(6), GPR(7), GPR(8) },
	.syscalls = { .renamed = renamed_syscalls },
	.code = &code_rules,
};
