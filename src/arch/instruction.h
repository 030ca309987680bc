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
	CLASS_CONDITIONAL = 1 << 15,   /* without CLASS_DIRECT: a jump or return with a condition */
	CLASS_PAIRED = 1 << 16,        /* the instruction before it, as long, has its relocation */
	CLASS_ENDS_DECODING = 1 << 17, /* the kernel refuses all that follows it in its symbol */
	CLASS_POPS_FRAME = 1 << 18,    /* so the next jump through a register leaves the function */
};

enum {
	MAX_INSTRUCTION_UNITS = 15
};

struct instruction {
	uint8_t length; /* bytes: whole units, and at least one, even if it is invalid */
	unsigned classes : 24;
	int32_t displacement; /* from its own start */
};

/* Where a table is: between two symbols of a kernel, or else in a section of its own. */
struct table_name {
	const char *start;
	const char *end;
	const char *section;
};

/* One layout of struct alt_instr. Each starts with pointers to the old and new code. */
struct alternative_layout {
	uint8_t size;
	uint8_t feature_size; /* the feature and its flags follow the two pointers, then lengths */
	bool has_one_length;  /* the old and the new code are equally long */
	bool is_absolute;     /* the pointers have 64 bits; else they are 32-bit offsets */
};

/* An address in the table of ftrace sites. */
struct ftrace_entry {
	struct bytes code;      /* from there on */
	bool precedes_function; /* the table points at padding before each function */
	unsigned long release;
};

/* What ftrace makes of the code there. Offsets count from that address. */
struct ftrace_site {
	uint8_t call; /* the address that ftrace_location knows */
	uint8_t start;
	uint8_t words; /* so many 4-byte instructions are written from `start` */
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
	/* The same for kernels before that release, which can step fewer instructions. */
	struct instruction (*older_decode)(const uint8_t *code, size_t size);
	unsigned long older_decode_until;
	/*
	 * Makes a branch through a register CLASS_DIRECT, if the instruction before it sets that
	 * register to a fixed address. `pair` holds both.
	 */
	void (*decode_pair)(struct bytes pair, struct instruction *branch);
	/* The kernel treats this many instructions after a load-exclusive as atomic. */
	uint8_t atomic_window;
	/* prepare_singlestep: an int3 must fit after the instruction's copy. 0 for no limit. */
	uint8_t max_stepped_length;
	const struct thunk *thunks;

	/* The bytes at a function's start that callers from its own image skip. */
	unsigned (*local_entry_offset)(struct bytes code);
	/*
	 * kprobe_lookup_name moves SYM+0, and no other name of that place, to an ftrace site within
	 * this many bytes, or else to the local entry. 0 if it moves nothing.
	 */
	uint8_t entry_window;

	const char *ftrace_section; /* a module's table of ftrace sites */
	/* NULL if that table points at the calls themselves. */
	struct ftrace_site (*locate_ftrace_site)(struct ftrace_entry entry);
	bool refuses_ftrace_site; /* unless a kernel shows that it has CONFIG_KPROBES_ON_FTRACE */
	bool refuses_fixup_site;
	unsigned long refuses_fixup_site_since; /* the first such release; 0 for all */
	bool decodes_to_symbol_end; /* can_optimize, for each probe that is not on an ftrace site */

	/*
	 * A kernel that has this function has only so many slots in which to step the instructions
	 * of vmlinux. Each probe takes one, unless it is on an ftrace site.
	 */
	const char *slot_allocator;
	uint16_t slot_count;

	/* From the first of these releases until the second, no probe can write to the trace. */
	unsigned long drops_events_since;
	unsigned long drops_events_until;

	const struct text_area *blacklisted_areas; /* arch_populate_kprobe_blacklist */
	const char *const *return_blacklist;       /* kretprobe_blacklist */
	const uint8_t *cfi_check_offsets; /* refused instructions, in bytes before a kCFI trap */

	const struct table_name *alternative_table; /* NULL for .altinstructions */
	const struct alternative_layout *alternative_layouts;
	/* Whether an alternative with this feature word is applied on every CPU. */
	bool (*is_always_applied)(uint32_t feature);
	bool merges_nops; /* optimize_nops: a run of nops becomes fewer, longer ones */
	/* The offsets in a retpoline call at which patching may start further instructions. */
	const uint8_t *retpoline_splits;
};
