/* arm64: its registers, convention and relocations, and what its kprobes can step. */
#include <elf.h>

#include "arch/arch.h"
#include "base/reader.h"

enum {
	NONE = -1,
	SP = 31,
	R_AARCH64_OLD_NONE = 256, /* withdrawn from the ABI; the module loader still takes it */
};

static const struct arch_relocation relocations[] = {
	{ R_AARCH64_NONE, 0, NULL },
	{ R_AARCH64_OLD_NONE, 0, NULL },
	{ R_AARCH64_ABS64, 8, NULL },
	{ R_AARCH64_ABS32, 4, NULL },
	{ R_AARCH64_ABS16, 2, NULL },
	{ R_AARCH64_PREL64, 8, relocate_pc_relative },
	{ R_AARCH64_PREL32, 4, relocate_pc_relative },
	{ R_AARCH64_PREL16, 2, relocate_pc_relative },
};

#define X(number)                                                \
	{                                                        \
		"x" #number, (number), 8 * (number), "r" #number \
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
	{ "lr", NONE, 240, "r30" },
	{ "sp", SP, 248, NULL },
	{ "pc", NONE, 256, NULL },
	{ "pstate", NONE, 264, NULL },
};

static const uint16_t argument_registers[] = { 0, 1, 2, 3, 4, 5, 6, 7 };

/* AAPCS64, "Parameter Passing": the caller copies a larger composite, and passes its address. */
static bool is_passed_by_reference(struct abi_type type)
{
	return type.size > 16;
}

/* Once an argument has not fitted the registers that were left, no later one gets them. */
static struct abi_location next_argument(struct abi_call *call, struct abi_type type)
{
	size_t words = is_passed_by_reference(type) ? 1 : (type.size + 7) / 8;
	struct abi_location location;

	if (call->registers + words <= ARRAY_SIZE(argument_registers)) {
		location = abi_take_registers(call, argument_registers, words);
	} else {
		call->registers = ARRAY_SIZE(argument_registers);
		location = abi_take_stack(call, words * 8);
	}
	location.by_reference = is_passed_by_reference(type);
	return location;
}

/* The address of a large result is passed in x8, which the callee need not preserve. */
static bool locate_result(struct abi_type type, struct abi_location *location)
{
	size_t words = is_passed_by_reference(type) ? 0 : type.size > 8 ? 2 : 1;

	*location = abi_take_registers(&(struct abi_call){ 0 }, argument_registers, words);
	return !words || type.is_plain;
}

static const struct calling_convention convention = {
	.stack_pointer = SP,
	.frame_pointer = 29,
	.result_register = 0,
	.argument_registers = argument_registers,
	.argument_register_count = ARRAY_SIZE(argument_registers),
	.next_argument = next_argument,
	.result = locate_result,
};

#define NOP 0xd503201fU

struct pattern {
	uint32_t mask;
	uint32_t value;
	uint16_t classes;
	uint8_t offset_shift; /* where a direct branch has its offset */
	uint8_t offset_bits;
};

enum {
	BRANCH = CLASS_LEAVES | CLASS_DIRECT,
	REFUSED_BRANCH = CLASS_LEAVES | CLASS_UNSTEPPABLE,
};

/* aarch64_insn_is_steppable and arm_probe_decode_insn. The first that matches counts. */
static const struct pattern branch_and_system[] = {
	{ 0xfc000000, 0x94000000, BRANCH | CLASS_CALL, 0, 26 },         /* bl */
	{ 0xfc000000, 0x14000000, BRANCH | CLASS_ALWAYS_JUMPS, 0, 26 }, /* b */
	{ 0xff000000, 0x54000000, BRANCH, 5, 19 },                      /* b.cond */
	{ 0x7e000000, 0x34000000, BRANCH, 5, 19 },                      /* cbz, cbnz */
	{ 0x7e000000, 0x36000000, BRANCH, 5, 14 },                      /* tbz, tbnz */
	{ 0xffffffff, NOP, CLASS_NOP, 0, 0 },
	{ 0xffffff3f, 0xd503241f, CLASS_PREAMBLE, 0, 0 },    /* bti */
	{ 0xffffff9f, 0xd503231f, CLASS_PREAMBLE, 0, 0 },    /* paciaz, paciasp, pacibz, pacibsp */
	{ 0xffffffbf, 0xd503211f, 0, 0, 0 },                 /* pacia1716, pacib1716 */
	{ 0xffffffff, 0xd50320ff, 0, 0, 0 },                 /* xpaclri */
	{ 0xfffff01f, 0xd503201f, CLASS_UNSTEPPABLE, 0, 0 }, /* other hints: yield, wfe, autiasp */
	{ 0xfffffc1f, 0xd65f0000, CLASS_LEAVES, 0, 0 },      /* ret */
	{ 0xfffffc1f, 0xd63f0000, CLASS_LEAVES | CLASS_CALL, 0, 0 },            /* blr */
	{ 0xfffffc1f, 0xd61f0000, CLASS_LEAVES | CLASS_COMPUTED_JUMP, 0, 0 },   /* br */
	{ 0xfefff800, 0xd61f0800, REFUSED_BRANCH | CLASS_COMPUTED_JUMP, 0, 0 }, /* braa */
	{ 0xfefff800, 0xd63f0800, REFUSED_BRANCH | CLASS_CALL, 0, 0 },          /* blraa */
	{ 0xfffffbff, 0xd65f0bff, REFUSED_BRANCH, 0, 0 },                       /* retaa */
	{ 0xffffffff, 0xd69f03e0, REFUSED_BRANCH, 0, 0 },                       /* eret */
	{ 0xfffffbff, 0xd69f0bff, REFUSED_BRANCH, 0, 0 },                       /* eretaa */
	{ 0xff000000, 0xd4000000, REFUSED_BRANCH, 0, 0 },    /* svc, hvc, smc, brk */
	{ 0xfff8f01f, 0xd500401f, CLASS_UNSTEPPABLE, 0, 0 }, /* msr, immediate */
	{ 0xfff00000, 0xd5100000, CLASS_UNSTEPPABLE, 0, 0 }, /* msr, register */
	{ 0xffffffe0, 0xd53b4220, CLASS_UNSTEPPABLE, 0, 0 }, /* mrs daif */
	{ 0 },
};

/* The same, and is_probed_address_atomic, whose older masks also match ldar, stlr and cas. */
static const struct pattern loads_and_stores[] = {
	{ 0x3fc00000, 0x08400000, CLASS_LOAD_EXCLUSIVE | CLASS_UNSTEPPABLE, 0, 0 },  /* ldxr */
	{ 0x3fc00000, 0x08000000, CLASS_STORE_EXCLUSIVE | CLASS_UNSTEPPABLE, 0, 0 }, /* stxr */
	{ 0x3fc00000, 0x08c00000, CLASS_LOAD_ACQUIRE, 0, 0 },                        /* ldar */
	{ 0x3fc00000, 0x08800000, CLASS_STORE_RELEASE, 0, 0 },                       /* stlr */
	{ 0xff000000, 0xd8000000, CLASS_UNSTEPPABLE, 0, 0 }, /* prfm, literal */
	{ 0x3b200c00, 0x19000400, CLASS_UNSTEPPABLE, 0, 0 }, /* memory copy and set */
	{ 0 },
};

static int32_t branch_displacement(uint32_t word, const struct pattern *pattern)
{
	unsigned unused = 32U - pattern->offset_bits;

	return ((int32_t)(word >> pattern->offset_shift << unused) >> unused) * 4;
}

static struct instruction decode(const uint8_t *code, size_t size)
{
	struct reader in = reader_of((struct bytes){ code, size });
	uint32_t word = (uint32_t)read_fixed(&in, 4);
	bool is_system = (word & 0x1c000000) == 0x14000000;
	const struct pattern *pattern = is_system ? branch_and_system : loads_and_stores;

	while ((word & pattern->mask) != pattern->value)
		pattern++;
	return (struct instruction){
		.length = 4,
		.classes = pattern->classes,
		.displacement = pattern->offset_bits ? branch_displacement(word, pattern) : 0,
	};
}

/*
 * ftrace_call_adjust. A patchable entry is two nops, of which the second becomes the call. With
 * call ops the table points at two more before the function, which may then start with a bti.
 */
static struct ftrace_site locate_ftrace_site(struct ftrace_entry entry)
{
	struct reader in = reader_of(entry.code);

	if (read_fixed(&in, 4) != NOP)
		return (struct ftrace_site){ .call = 0 }; /* bl _mcount */
	if (!entry.precedes_function)
		return (struct ftrace_site){ .call = 4 };
	read_fixed(&in, 4);
	return (struct ftrace_site){ .call = read_fixed(&in, 4) == NOP ? 12 : 16 };
}

static const struct text_area blacklisted_areas[] = {
	{ "__entry_text_start", "__entry_text_end", 0 },
	{ "__irqentry_text_start", "__irqentry_text_end", 0 },
	{ "__exception_text_start", "__exception_text_end", 0 },
	{ "__idmap_text_start", "__idmap_text_end", 0 },
	{ "__hyp_text_start", "__hyp_text_end", 0 },
	{ "__hyp_idmap_text_start", "__hyp_idmap_text_end", 0 },
	{ 0 },
};

static const struct thunk thunks[] = {
	{ "_mcount", BRANCH_IS_NO_CALL },
	{ "e843419@", BRANCH_IS_NO_CALL }, /* the linker's veneer for Cortex-A53 erratum 843419 */
	{ 0 },
};

static const struct code_rules code_rules = {
	.unit = 4,
	.decode = decode,
	.atomic_window = 32, /* MAX_ATOMIC_CONTEXT_SIZE */
	.thunks = thunks,
	.ftrace_section = "__patchable_function_entries",
	.locate_ftrace_site = locate_ftrace_site,
	.refuses_ftrace_site = true,
	.refuses_fixup_site = true,
	.blacklisted_areas = blacklisted_areas,
	.alternative_layouts =
		(const struct alternative_layout[]){ { .size = 12, .feature_size = 2 }, { 0 } },
};

/* scripts/syscall.tbl; arch/arm64/kernel/sys.c puts its own personality in the table. */
static const struct renamed_syscall renamed_syscalls[] = {
	COMMON_RENAMED_SYSCALLS,
	{ "sys_fadvise64", "sys_fadvise64_64" },
	{ "sys_personality", "sys_arm64_personality" },
	{ 0 },
};

/* Most are the calls that openat, dup3, clone and the like replace. */
/* clang-format off */
static const char *const unlisted_syscalls[] = {
	COMMON_UNLISTED_SYSCALLS, "access", "chmod", "chown", "creat", "dup2", "epoll_create",
	"epoll_wait", "eventfd", "fork", "fstat64", "fstatat64", "getdents", "getpgrp",
	"inotify_init", "lchown", "link", "lstat64", "mkdir", "mknod", "newlstat", "newstat", "open",
	"pause", "pciconfig_*", "pipe", "poll", "readlink", "rename", "rmdir", "select", "signalfd",
	"stat64", "symlink", "unlink", "ustat", "vfork", NULL,
};
/* clang-format on */

const struct arch arch_arm64 = {
	.name = "aarch64",
	.crash_prints_calls = true,
	.machine = EM_AARCH64,
	.pointer_size = 8,
	.relocations = relocations,
	.relocation_count = ARRAY_SIZE(relocations),
	.relative_relocation = R_AARCH64_RELATIVE,
	.registers = registers,
	.register_count = ARRAY_SIZE(registers),
	.convention = &convention,
	.runs_bpf = true,
	.syscall_prefix = "__arm64_",
	.syscall_argument_offsets = { 0, 8, 16, 24, 32, 40 }, /* regs[0] to regs[5] */
	.syscalls = { .renamed = renamed_syscalls, .unlisted = unlisted_syscalls },
	.code = &code_rules,
};
