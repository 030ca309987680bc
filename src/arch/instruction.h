/* How an architecture's kprobes treat its instructions, and how its kernel patches them. */
#pragma once

#include "base/macros.h"

enum insn_class {
	CLASS_LEAVES = 1 << 0,        /* the next instruction may not be the next to run */
	CLASS_DIRECT = 1 << 1,        /* it calls or branches to `displacement` */
	CLASS_COMPUTED_JUMP = 1 << 2, /* perhaps through a switch table */
	CLASS_CALL = 1 << 3,
	CLASS_NOP = 1 << 4,
	CLASS_PREAMBLE = 1 << 5,    /* endbr64, bti, paciasp: keeps the arguments and the stack */
	CLASS_SKIPPED = 1 << 6,     /* a probe on it at a function's entry moves past it */
	CLASS_UNSTEPPABLE = 1 << 7, /* kprobes can neither single-step nor emulate it */
	CLASS_TRAP = 1 << 8,        /* raises an exception, and only newer kernels refuse it */
	CLASS_LOAD_EXCLUSIVE = 1 << 9,
	CLASS_STORE_EXCLUSIVE = 1 << 10,
	CLASS_ALWAYS_JUMPS = 1 << 11,    /* of CLASS_DIRECT: it has no condition */
	CLASS_LOAD_ACQUIRE = 1 << 12,    /* older kernels take it for a load-exclusive */
	CLASS_STORE_RELEASE = 1 << 13,   /* older kernels take it for a store-exclusive */
	CLASS_NEEDS_TRAP_FLAG = 1 << 14, /* of CLASS_UNSTEPPABLE: x86's trap flag could step it */
};

enum {
	MAX_INSTRUCTION_UNITS = 15
};

struct instruction {
	uint8_t length; /* bytes: whole units, and at least one, even if it is invalid */
	uint16_t classes;
	int32_t displacement; /* from its own start */
};

/* One layout of struct alt_instr. Each starts with relative pointers to the old and new code. */
struct alternative_layout {
	uint8_t size;
	uint8_t feature_size; /* the feature and its flags follow the two pointers, then lengths */
};

/* Text between two symbols. */
struct text_area {
	const char *start;
	const char *end;
	unsigned long since; /* the first release that blacklists it; 0 for all */
};

/* What a direct call or jump to a place amounts to. */
enum branch_role {
	BRANCH_TO_LABEL, /* no function starts there */
	BRANCH_TO_FUNCTION,
	BRANCH_THROUGH_POINTER,
	BRANCH_IS_NO_CALL, /* a return, a tracing hook, or a detour that comes back */
};

/* Code that the compiler or the linker branches to, though the source calls no such function. */
struct thunk {
	const char *prefix; /* of its symbol */
	enum branch_role role;
};

/* Lists end with a zeroed item. Lists and hooks that an architecture has no use for are NULL. */
struct code_rules {
	uint8_t unit; /* instructions are aligned to this many bytes */
	/* `size` is at least `unit`. An instruction that is cut short is unsteppable. */
	struct instruction (*decode)(const uint8_t *code, size_t size);
	/* The kernel treats this many instructions after a load-exclusive as atomic. */
	uint8_t atomic_window;
	/* prepare_singlestep: an int3 must fit after the instruction's copy. 0 if there is no
	 * limit. */
	uint8_t max_stepped_length;
	const struct thunk *thunks;

	const char *ftrace_section; /* a module's table of ftrace sites */
	/*
	 * The distance from an address in that table to the call. `at_entry` is false if the table
	 * points at padding before each function.
	 */
	unsigned (*ftrace_call_offset)(struct bytes code, bool at_entry);
	bool refuses_ftrace_site; /* it lacks CONFIG_KPROBES_ON_FTRACE */
	bool refuses_fixup_site;
	bool decodes_to_symbol_end; /* can_optimize, for each probe that is not on an ftrace site */

	const struct text_area *blacklisted_areas; /* arch_populate_kprobe_blacklist */
	const char *const *return_blacklist;       /* kretprobe_blacklist */
	const uint8_t *cfi_check_offsets; /* refused instructions, in bytes before a kCFI trap */

	const struct alternative_layout *alternative_layouts;
	/* Whether an alternative with this feature word is applied on every CPU. */
	bool (*is_always_applied)(uint32_t feature);
	bool merges_nops; /* optimize_nops: a run of nops becomes fewer, longer ones */
	/* The offsets in a retpoline call at which patching may start further instructions. */
	const uint8_t *retpoline_splits;
};
