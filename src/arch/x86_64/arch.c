/* x86-64: its registers, convention and relocations, and what its kprobes can step. */
#include <elf.h>
#include <string.h>

#include "arch/arch.h"
#include "arch/x86_64/decode.h"
#include "base/banner.h"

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
	{ R_X86_64_NONE, 0, NULL },
	{ R_X86_64_64, 8, NULL },
	{ R_X86_64_32, 4, NULL },
	{ R_X86_64_32S, 4, NULL },
	{ R_X86_64_PC32, 4, relocate_pc_relative },
	{ R_X86_64_PLT32, 4, relocate_pc_relative },
	{ R_X86_64_PC64, 8, relocate_pc_relative },
	{ R_X86_64_DTPOFF32, 4, NULL },
	{ R_X86_64_DTPOFF64, 8, NULL },
};

/* regoffset_table. %ip has no DWARF number here: a probe sees it one past its breakpoint. */
static const struct arch_register registers[] = {
	{ "r15", R15, 0, NULL },      { "r14", R14, 8, NULL },
	{ "r13", R13, 16, NULL },     { "r12", R12, 24, NULL },
	{ "bp", RBP, 32, NULL },      { "bx", RBX, 40, NULL },
	{ "r11", R11, 48, NULL },     { "r10", R10, 56, NULL },
	{ "r9", R9, 64, NULL },       { "r8", R8, 72, NULL },
	{ "ax", RAX, 80, NULL },      { "cx", RCX, 88, NULL },
	{ "dx", RDX, 96, NULL },      { "si", RSI, 104, NULL },
	{ "di", RDI, 112, NULL },     { "orig_ax", NONE, 120, "orig_rax" },
	{ "ip", NONE, 128, NULL },    { "cs", NONE, 136, NULL },
	{ "flags", NONE, 144, NULL }, { "sp", RSP, 152, NULL },
	{ "ss", NONE, 160, NULL },
};

static const uint16_t argument_registers[] = { RDI, RSI, RDX, RCX, R8, R9 };
static const uint16_t result_registers[] = { RAX, RDX };

/* The System V psABI, "Parameter Passing": a value of more than two words has class MEMORY. */
static bool is_passed_in_memory(struct abi_type type)
{
	return type.size > 16;
}

static bool reserve_result_pointer(struct abi_call *call, struct abi_type result)
{
	call->registers = is_passed_in_memory(result);
	return is_passed_in_memory(result) || result.is_plain;
}

/* An argument that does not fit leaves the remaining registers to later ones. */
static struct abi_location next_argument(struct abi_call *call, struct abi_type type)
{
	size_t words = (type.size + 7) / 8;

	if (is_passed_in_memory(type) || call->registers + words > ARRAY_SIZE(argument_registers))
		return abi_take_stack(call, words * 8);
	return abi_take_registers(call, argument_registers, words);
}

/* A function that is given a result pointer returns it. */
static bool locate_result(struct abi_type type, struct abi_location *location)
{
	size_t words = type.size > 8 && !is_passed_in_memory(type) ? 2 : 1;

	*location = abi_take_registers(&(struct abi_call){ 0 }, result_registers, words);
	location->by_reference = is_passed_in_memory(type);
	return location->by_reference || type.is_plain;
}

static const struct calling_convention convention = {
	.stack_pointer = RSP,
	.frame_pointer = RBP,
	.entry_cfa_offset = 8,
	.return_address_size = 8,
	.result_register = RAX,
	.argument_registers = argument_registers,
	.argument_register_count = ARRAY_SIZE(argument_registers),
	.reserve_result_pointer = reserve_result_pointer,
	.next_argument = next_argument,
	.result = locate_result,
};

enum {
	/* prepare_emulation refuses it. Kernels without that function step it with the trap flag.
	 */
	NOT_EMULATED = CLASS_UNSTEPPABLE | CLASS_NEEDS_TRAP_FLAG
};

/* Group 5: inc, dec, call, far call, jmp, far jmp, push. */
static unsigned group5_classes(const struct x86_instruction *x86)
{
	unsigned operation = x86->modrm >> 3 & 7;
	bool is_emulated = operation % 2 == 0 && x86->modrm >= 0xc0 && !x86->has_address_prefix;

	if (operation < 2 || operation > 5)
		return 0;
	return CLASS_LEAVES | (operation < 4 ? CLASS_CALL : CLASS_COMPUTED_JUMP) |
	       (is_emulated ? 0 : NOT_EMULATED);
}

/* prepare_emulation, insn_masking_exception and is_exception_insn. */
static unsigned one_byte_classes(const struct x86_instruction *x86)
{
	switch (x86->opcode) {
	case 0x70 ... 0x7f: /* jcc */
	case 0xe0 ... 0xe3: /* loop, jrcxz */
		return CLASS_LEAVES | CLASS_DIRECT;
	case 0xe9:
	case 0xeb:
		return CLASS_LEAVES | CLASS_DIRECT | CLASS_ALWAYS_JUMPS;
	case 0xe8:
		return CLASS_LEAVES | CLASS_DIRECT | CLASS_CALL;
	case 0xc7: /* xbegin */
		return x86->modrm == 0xf8 ? CLASS_LEAVES | CLASS_DIRECT : 0;
	case 0xc2:
	case 0xc3:
	case 0xca:
	case 0xcb: /* ret */
		return CLASS_LEAVES;
	case 0x9a: /* far call */
	case 0xea: /* far jmp */
	case 0xcf: /* iret */
		return CLASS_LEAVES | NOT_EMULATED;
	case 0xcc: /* int3 */
		return CLASS_LEAVES | CLASS_UNSTEPPABLE;
	case 0xcd:
	case 0xce:
	case 0xf1: /* int n, into, int1 */
		return CLASS_LEAVES | CLASS_TRAP;
	case 0x1f: /* the kernel treats it as pop ss */
		return CLASS_UNSTEPPABLE;
	case 0x8e: /* mov ss */
		return (x86->modrm >> 3 & 7) == 2 ? CLASS_UNSTEPPABLE : 0;
	case 0x90: /* unless it is pause, or xchg with r8 */
		return x86->has_rep_prefix || x86->rex & 1 ? 0 : CLASS_NOP;
	case 0xff:
		return group5_classes(x86);
	default:
		return 0;
	}
}

/* The same for the opcodes that follow 0f. */
static unsigned two_byte_classes(const struct x86_instruction *x86)
{
	switch (x86->opcode) {
	case 0x80 ... 0x8f: /* jcc */
		return CLASS_LEAVES | CLASS_DIRECT;
	case 0x01: /* vmcall, vmlaunch, vmresume, vmxoff */
		return (x86->modrm & 0xf8) == 0xc0 ? CLASS_LEAVES | NOT_EMULATED : 0;
	case 0x05:
	case 0x07:
	case 0x34:
	case 0x35: /* syscall, sysret, sysenter, sysexit */
		return CLASS_LEAVES;
	case 0x0b:
	case 0xb9:
	case 0xff: /* ud2, ud1, ud0 */
		return CLASS_LEAVES | CLASS_TRAP;
	case 0x1e: /* endbr64: arch_adjust_kprobe_addr */
		return x86->has_rep_prefix && x86->modrm == 0xfa ? CLASS_PREAMBLE | CLASS_SKIPPED
		                                                 : 0;
	case 0x1f:
		return CLASS_NOP;
	default:
		return 0;
	}
}

static unsigned classes_of(const struct x86_instruction *x86)
{
	switch (x86->map) {
	case X86_ONE_BYTE:
		return one_byte_classes(x86);
	case X86_TWO_BYTE:
		return two_byte_classes(x86);
	case X86_VECTOR: /* the kernel checks only their opcode byte */
		return one_byte_classes(x86) & (NOT_EMULATED | CLASS_TRAP);
	case X86_THREE_BYTE:
		return 0;
	default:
		return CLASS_LEAVES | CLASS_UNSTEPPABLE;
	}
}

/* insn_has_emulate_prefix: ud2 and a hypervisor's name belong to the instruction after them. */
static size_t emulate_prefix_length(const uint8_t *code, size_t size)
{
	enum {
		LENGTH = 5
	};

	if (size <= LENGTH || code[0] != 0x0f || code[1] != 0x0b)
		return 0;
	return memcmp(code + 2, "xen", 3) == 0 || memcmp(code + 2, "kvm", 3) == 0 ? LENGTH : 0;
}

static struct instruction decode(const uint8_t *code, size_t size)
{
	size_t prefix = emulate_prefix_length(code, size);
	struct x86_instruction x86;

	x86_decode(code + prefix, MIN(size, MAX_INSTRUCTION_UNITS) - prefix, &x86);

	unsigned classes = prefix ? CLASS_UNSTEPPABLE : classes_of(&x86);
	return (struct instruction){
		.length = (uint8_t)(prefix + x86.length),
		.classes = classes,
		.displacement = classes & CLASS_DIRECT ? x86_branch_displacement(code, &x86) : 0,
	};
}

/* X86_FEATURE_ALWAYS, with any flag but ALT_FLAG_NOT. */
static bool is_always_applied(uint32_t feature)
{
	return (feature & 0x1ffff) == 3 * 32 + 21;
}

static const struct text_area blacklisted_areas[] = {
	{ "__entry_text_start", "__entry_text_end", 0 },
	/* Since 5.8 it is a part of the entry text. */
	{ "__irqentry_text_start", "__irqentry_text_end", RELEASE(5, 1) },
	{ 0 },
};

static const struct thunk thunks[] = {
	{ "__fentry__", BRANCH_IS_NO_CALL },
	{ "__x86_return_thunk", BRANCH_IS_NO_CALL },
	{ "__x86_indirect_", BRANCH_THROUGH_POINTER },
	{ 0 },
};

static const struct alternative_layout alternative_layouts[] = {
	{ .size = 12, .feature_size = 2 },
	{ .size = 13, .feature_size = 2 },
	{ .size = 14, .feature_size = 4 },
	{ 0 },
};

static const struct code_rules code_rules = {
	.unit = 1,
	.decode = decode,
	.max_stepped_length = 14,
	.thunks = thunks,
	.ftrace_section = "__mcount_loc",
	.decodes_to_symbol_end = true,
	.blacklisted_areas = blacklisted_areas,
	.return_blacklist = (const char *const[]){ "__switch_to", NULL },
	.cfi_check_offsets = (const uint8_t[]){ 12, 6, 0 }, /* can_probe: the mov and the add */
	.alternative_layouts = alternative_layouts,
	.is_always_applied = is_always_applied,
	.merges_nops = true,
	.retpoline_splits = (const uint8_t[]){ 2, 3, 0 }, /* patch_retpoline */
};

/* arch/x86/entry/syscalls/syscall_64.tbl */
static const struct renamed_syscall renamed_syscalls[] = {
	COMMON_RENAMED_SYSCALLS,
	STAT_RENAMED_SYSCALLS,
	{ 0 },
};

/* clang-format off */
static const char *const unlisted_syscalls[] = {
	COMMON_UNLISTED_SYSCALLS, "fadvise64_64", "get_thread_area", "ia32_*", "old*",
	"set_thread_area", "sgetmask", "signal", "socketcall", "ssetmask", "stime", "uselib",
	"waitpid", NULL,
};
/* clang-format on */

static const struct syscall_abi other_syscall_abis[] = {
	{ "__ia32_", { 40, 88, 96, 104, 112, 32 }, 4 }, /* bx, cx, dx, si, di, bp */
	{ "__x32_", { 112, 104, 96, 56, 72, 64 }, 8 },
	{ 0 },
};

const struct arch arch_x86_64 = {
	.name = "x86_64",
	.machine = EM_X86_64,
	.pointer_size = 8,
	.char_is_signed = true,
	.relocations = relocations,
	.relocation_count = ARRAY_SIZE(relocations),
	.relative_relocation = R_X86_64_RELATIVE,
	.registers = registers,
	.register_count = ARRAY_SIZE(registers),
	.convention = &convention,
	.runs_bpf = true,
	.syscall_prefix = "__x64_",
	.syscall_argument_offsets = { 112, 104, 96, 56, 72, 64 }, /* di, si, dx, r10, r8, r9 */
	.syscalls = { renamed_syscalls, unlisted_syscalls, other_syscall_abis },
	.code = &code_rules,
};
