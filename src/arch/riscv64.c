/* riscv64: its registers, convention and relocations, and what its kprobes can step. */
#include <elf.h>

#include "arch/arch.h"
#include "base/banner.h"
#include "base/reader.h"

enum {
	NONE = -1,
	RA = 1,
	SP = 2,
	T0 = 5,
	S0 = 8,
	A0 = 10,
	/* Relocation types that older C libraries do not define. */
	RISCV_PLT32 = 59,
	RISCV_SET_ULEB128 = 60,
	RISCV_SUB_ULEB128 = 61,
};

static uint64_t field_value(const struct relocation_site *site)
{
	struct reader in = reader_of((struct bytes){ site->field, site->size });

	return read_fixed(&in, site->size);
}

static bool relocate_add(const struct relocation_site *site)
{
	put_fixed(site->field, field_value(site) + site->value, site->size, false);
	return true;
}

static bool relocate_sub(const struct relocation_site *site)
{
	put_fixed(site->field, field_value(site) - site->value, site->size, false);
	return true;
}

/* The operand of DW_CFA_advance_loc, which shares a byte with its opcode. */
static bool put_six_bits(const struct relocation_site *site, uint64_t value)
{
	*site->field = (uint8_t)((*site->field & 0xc0) | (value & 0x3f));
	return true;
}

static bool relocate_set6(const struct relocation_site *site)
{
	return put_six_bits(site, site->value);
}

static bool relocate_sub6(const struct relocation_site *site)
{
	return put_six_bits(site, *site->field - site->value);
}

/* The field keeps its length. What that cuts off cancels out once the pair's SUB is applied. */
static bool put_uleb128(const struct relocation_site *site, uint64_t value)
{
	for (uint8_t *byte = site->field; byte < site->field + site->room; byte++, value >>= 7) {
		*byte = (uint8_t)((*byte & 0x80) | (value & 0x7f));
		if (!(*byte & 0x80))
			return true;
	}
	return false;
}

static bool relocate_set_uleb128(const struct relocation_site *site)
{
	return put_uleb128(site, site->value);
}

static bool relocate_sub_uleb128(const struct relocation_site *site)
{
	struct reader in = reader_of((struct bytes){ site->field, site->room });

	return put_uleb128(site, read_varint(&in) - site->value);
}

/* The linker may shorten code, so the assembler leaves each distance in it as a pair. */
static const struct arch_relocation relocations[] = {
	{ R_RISCV_NONE, 0, NULL },
	{ R_RISCV_32, 4, NULL },
	{ R_RISCV_64, 8, NULL },
	{ R_RISCV_32_PCREL, 4, relocate_pc_relative },
	{ RISCV_PLT32, 4, relocate_pc_relative },
	{ R_RISCV_ADD8, 1, relocate_add },
	{ R_RISCV_ADD16, 2, relocate_add },
	{ R_RISCV_ADD32, 4, relocate_add },
	{ R_RISCV_ADD64, 8, relocate_add },
	{ R_RISCV_SUB6, 1, relocate_sub6 },
	{ R_RISCV_SUB8, 1, relocate_sub },
	{ R_RISCV_SUB16, 2, relocate_sub },
	{ R_RISCV_SUB32, 4, relocate_sub },
	{ R_RISCV_SUB64, 8, relocate_sub },
	{ R_RISCV_SET6, 1, relocate_set6 },
	{ R_RISCV_SET8, 1, NULL },
	{ R_RISCV_SET16, 2, NULL },
	{ R_RISCV_SET32, 4, NULL },
	{ RISCV_SET_ULEB128, 1, relocate_set_uleb128 },
	{ RISCV_SUB_ULEB128, 1, relocate_sub_uleb128 },
};

/* struct pt_regs has x1 to x31 in order. */
#define SLOT(number) (8 * (number))
#define ORIG_A0 SLOT(35)
#define X(name, number)                              \
	{                                            \
		(name), (number), SLOT(number), NULL \
	}

/* regoffset_table */
/* clang-format off */
static const struct arch_register registers[] = {
	{ "epc", NONE, SLOT(0), "pc" },
	X("ra", 1), X("sp", 2), X("gp", 3), X("tp", 4), X("t0", 5), X("t1", 6), X("t2", 7),
	X("s0", 8), X("s1", 9), X("a0", 10), X("a1", 11), X("a2", 12), X("a3", 13), X("a4", 14),
	X("a5", 15), X("a6", 16), X("a7", 17), X("s2", 18), X("s3", 19), X("s4", 20), X("s5", 21),
	X("s6", 22), X("s7", 23), X("s8", 24), X("s9", 25), X("s10", 26), X("s11", 27),
	X("t3", 28), X("t4", 29), X("t5", 30), X("t6", 31),
	{ "status", NONE, SLOT(32), NULL },
	{ "badaddr", NONE, SLOT(33), NULL },
	{ "cause", NONE, SLOT(34), NULL },
	{ "orig_a0", NONE, ORIG_A0, NULL },
};
/* clang-format on */

static const uint16_t argument_registers[] = { 10, 11, 12, 13, 14, 15, 16, 17 };

/* The psABI's "Integer Calling Convention", for arguments and results alike. */
static bool is_passed_by_reference(struct abi_type type)
{
	return type.size > 16;
}

static struct abi_location next_argument(struct abi_call *call, struct abi_type type)
{
	struct abi_location location =
		abi_take_words(call, argument_registers, ARRAY_SIZE(argument_registers),
	                       is_passed_by_reference(type) ? 1 : (type.size + 7) / 8);

	location.by_reference = is_passed_by_reference(type);
	return location;
}

static bool reserve_result_pointer(struct abi_call *call, struct abi_type result)
{
	call->registers += is_passed_by_reference(result);
	return true;
}

/* The callee need not preserve the address of a result in memory. */
static bool locate_result(struct abi_type type, struct abi_location *location)
{
	size_t words = is_passed_by_reference(type) ? 0 : type.size > 8 ? 2 : 1;

	*location = abi_take_registers(&(struct abi_call){ 0 }, argument_registers, words);
	return !words || type.is_plain;
}

static const struct calling_convention convention = {
	.stack_pointer = SP,
	.frame_pointer = S0,
	.result_register = A0,
	.argument_registers = argument_registers,
	.argument_register_count = ARRAY_SIZE(argument_registers),
	.reserve_result_pointer = reserve_result_pointer,
	.next_argument = next_argument,
	.result = locate_result,
};

enum {
	NOP = 0x13,
	C_NOP = 0x1,
	C_EBREAK = 0x9002,
	WFI = 0x10500073,

	OP_FENCE = 0x0f,
	OP_AUIPC = 0x17,
	OP_BRANCH = 0x63,
	OP_JALR = 0x67,
	OP_JAL = 0x6f,
	OP_SYSTEM = 0x73,

	BRANCH = CLASS_LEAVES | CLASS_DIRECT,
};

static uint32_t bits(uint32_t word, unsigned first, unsigned count)
{
	return word >> first & ((1U << count) - 1);
}

static int32_t sign_extended(uint32_t value, unsigned count)
{
	return (int32_t)(value << (32 - count)) >> (32 - count);
}

static unsigned link_classes(unsigned link_register)
{
	return link_register ? CLASS_CALL : CLASS_ALWAYS_JUMPS;
}

/* t0 is the alternate link register. */
static unsigned register_jump_classes(unsigned link_register, unsigned target_register)
{
	if (link_register)
		return CLASS_LEAVES | CLASS_CALL;
	return CLASS_LEAVES |
	       (target_register == RA || target_register == T0 ? 0 : CLASS_COMPUTED_JUMP);
}

static struct instruction decode_compressed(uint32_t half)
{
	struct instruction found = { .length = 2 };

	if (half == C_NOP) {
		found.classes = CLASS_NOP;
	} else if (half == C_EBREAK) {
		found.classes = CLASS_LEAVES | CLASS_UNSTEPPABLE;
	} else if ((half & 0xe07f) == 0x8002 && bits(half, 7, 5)) { /* c.jr, c.jalr */
		found.classes = register_jump_classes(bits(half, 12, 1), bits(half, 7, 5));
	} else if ((half & 0xe003) == 0xa001) { /* c.j */
		found.classes = BRANCH | CLASS_ALWAYS_JUMPS;
		found.displacement =
			sign_extended(bits(half, 12, 1) << 11 | bits(half, 8, 1) << 10 |
		                              bits(half, 9, 2) << 8 | bits(half, 6, 1) << 7 |
		                              bits(half, 7, 1) << 6 | bits(half, 2, 1) << 5 |
		                              bits(half, 11, 1) << 4 | bits(half, 3, 3) << 1,
		                      12);
	} else if ((half & 0xc003) == 0xc001) { /* c.beqz, c.bnez */
		found.classes = BRANCH;
		found.displacement = sign_extended(
			bits(half, 12, 1) << 8 | bits(half, 5, 2) << 6 | bits(half, 2, 1) << 5 |
				bits(half, 10, 2) << 3 | bits(half, 3, 2) << 1,
			9);
	}
	return found;
}

/* riscv_probe_decode_insn gives the unsteppable ones. */
static struct instruction decode_word(uint32_t word)
{
	struct instruction found = { .length = 4, .classes = word == NOP ? CLASS_NOP : 0 };
	unsigned destination = bits(word, 7, 5);

	switch (bits(word, 0, 7)) {
	case OP_FENCE:
		found.classes = CLASS_UNSTEPPABLE;
		break;
	case OP_SYSTEM: /* ecall, ebreak and the returns from a trap have no register operands */
		found.classes =
			CLASS_UNSTEPPABLE |
			(!bits(word, 7, 13) && !bits(word, 25, 1) && word != WFI ? CLASS_LEAVES
		                                                                 : 0);
		break;
	case OP_AUIPC: /* lpad */
		found.classes = destination ? 0 : CLASS_PREAMBLE;
		break;
	case OP_BRANCH:
		found.classes = BRANCH;
		found.displacement =
			sign_extended(bits(word, 31, 1) << 12 | bits(word, 7, 1) << 11 |
		                              bits(word, 25, 6) << 5 | bits(word, 8, 4) << 1,
		                      13);
		break;
	case OP_JAL:
		found.classes = BRANCH | link_classes(destination);
		found.displacement =
			sign_extended(bits(word, 31, 1) << 20 | bits(word, 12, 8) << 12 |
		                              bits(word, 20, 1) << 11 | bits(word, 21, 10) << 1,
		                      21);
		break;
	case OP_JALR:
		found.classes = register_jump_classes(destination, bits(word, 15, 5));
		break;
	}
	return found;
}

/* GET_INSN_LENGTH knows no longer encodings. */
static struct instruction decode(const uint8_t *code, size_t size)
{
	struct reader in = reader_of((struct bytes){ code, size });

	if ((code[0] & 3) != 3)
		return decode_compressed((uint32_t)read_fixed(&in, 2));
	if (size < 4)
		return (struct instruction){ .length = 2, .classes = CLASS_UNSTEPPABLE };
	return decode_word((uint32_t)read_fixed(&in, 4));
}

/* Compressed branches were refused, and so was c.addiw, which has the opcode of RV32's c.jal. */
static struct instruction older_decode(const uint8_t *code, size_t size)
{
	struct instruction found = decode(code, size);
	bool is_addiw = (code[0] & 3) == 1 && code[1] >> 5 == 1;

	if (found.length == 2 && (found.classes & CLASS_LEAVES || is_addiw))
		found.classes |= CLASS_UNSTEPPABLE;
	return found;
}

/* auipc and jalr: a call or a tail call that jal cannot reach, and every one in a module. */
static void decode_pair(struct bytes pair, struct instruction *branch)
{
	struct reader in = reader_of(pair);
	uint32_t upper = (uint32_t)read_fixed(&in, 4), jump = (uint32_t)read_fixed(&in, 4);

	if (pair.size != 8 || bits(upper, 0, 7) != OP_AUIPC || bits(jump, 0, 7) != OP_JALR ||
	    bits(upper, 7, 5) != bits(jump, 15, 5))
		return;
	branch->classes = BRANCH | CLASS_PAIRED | link_classes(bits(jump, 7, 5));
	branch->displacement =
		(int32_t)((upper & ~0xfffU) + (uint32_t)sign_extended(jump >> 20, 12) - 4);
}

/*
 * ftrace_init_nop and ftrace_call_adjust. The entry's nops, which may be compressed, become the two
 * words of a far call. Since 6.16 only the second is switched, and call ops put 8 bytes before the
 * function.
 */
static struct ftrace_site locate_ftrace_site(struct ftrace_entry entry)
{
	uint8_t start = entry.precedes_function ? 8 : 0;

	return (struct ftrace_site){ .call = start + (entry.release >= RELEASE(6, 16) ? 4 : 0),
		                     .start = start,
		                     .words = 2 };
}

static const struct text_area blacklisted_areas[] = {
	{ "__irqentry_text_start", "__irqentry_text_end", 0 },
	{ 0 },
};

/* struct alt_entry, whose vendor takes the place of a feature. */
static const struct alternative_layout alternative_layouts[] = {
	{ .size = 16, .feature_size = 2, .has_one_length = true },
	{ .size = 36, .feature_size = 8, .has_one_length = true, .is_absolute = true },
	{ 0 },
};

static const struct code_rules code_rules = {
	.unit = 2,
	.decode = decode,
	.older_decode = older_decode,
	.older_decode_until = RELEASE(6, 6),
	.decode_pair = decode_pair,
	.thunks = (const struct thunk[]){ { "_mcount", BRANCH_IS_NO_CALL }, { 0 } },
	.ftrace_section = "__patchable_function_entries",
	.locate_ftrace_site = locate_ftrace_site,
	.refuses_ftrace_site = true,
	/* A breakpoint is an NMI, in which rb_reserve_next_event needs an NMI-safe cmpxchg. */
	.drops_events_since = RELEASE(6, 7),
	.drops_events_until = RELEASE(6, 18),
	.blacklisted_areas = blacklisted_areas,
	.alternative_table =
		&(const struct table_name){ "__alt_start", "__alt_end", ".alternative" },
	.alternative_layouts = alternative_layouts,
};

/* scripts/syscall.tbl */
static const struct renamed_syscall renamed_syscalls[] = {
	COMMON_RENAMED_SYSCALLS,
	{ "sys_fadvise64", "sys_fadvise64_64" },
	{ 0 },
};

const struct arch arch_riscv64 = {
	.name = "riscv64",
	.machine = EM_RISCV,
	.pointer_size = 8,
	.keeps_local_labels = true,
	.relocations = relocations,
	.relocation_count = ARRAY_SIZE(relocations),
	.relative_relocation = R_RISCV_RELATIVE,
	.registers = registers,
	.register_count = ARRAY_SIZE(registers),
	.convention = &convention,
	.syscall_prefix = "__riscv_",
	.syscall_argument_offsets = { ORIG_A0, SLOT(11), SLOT(12), SLOT(13), SLOT(14), SLOT(15) },
	.syscalls = { .renamed = renamed_syscalls },
	.code = &code_rules,
};
