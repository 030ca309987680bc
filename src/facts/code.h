/*
 * What the kernel looks at before it accepts a probe. These are facts, not verdicts: a module is
 * indexed without its kernel, and kernels differ in what they refuse.
 */
#pragma once

#include "base/buffer.h"
#include "facts/chunk.h"
#include "facts/place.h"

/* The ranks of PART_CODE. Stored. */
enum code_rank {
	/* It has the bytes, but not the vmlinux's places, so any ELF file replaces it. */
	CODE_FROM_FLAT_IMAGE = 5,
	CODE_FROM_SYMBOLS = 10,  /* the file has no bytes of code: only ranges are known */
	CODE_WITH_KALLSYMS = 15, /* it has the bytes, and only the symbols of kallsyms */
	CODE_FROM_BYTES = 20,
};

/* What is known of one instruction. Stored; the first three are the commonest. */
enum insn_flag {
	INSN_ENTERED = 1 << 0,     /* a branch target, or a symbol's start */
	INSN_LEAVES = 1 << 1,      /* the one after it may not be the next to run */
	INSN_PADDING = 1 << 2,     /* it changes neither the arguments nor the stack pointer */
	INSN_UNSTEPPABLE = 1 << 3, /* kprobes can neither single-step nor emulate it */
	INSN_FTRACE = 1 << 4,
	INSN_SKIPPED = 1 << 5, /* endbr64 */
	INSN_ATOMIC = 1 << 6, /* in an atomic sequence, if ldar, stlr and cas count as exclusives */
	INSN_JUMP_LABEL = 1 << 7,
	INSN_STATIC_CALL = 1 << 8,
	INSN_BUG = 1 << 9,
	INSN_TRAP = 1 << 10,
	INSN_FIXUP = 1 << 11,   /* it has an exception table entry */
	INSN_PATCHED = 1 << 12, /* boot-time patching decides if it can be probed */
	INSN_CFI = 1 << 13,     /* part of a kCFI check */
	/* Since version 2 of the part. */
	INSN_EXCLUSIVE = 1 << 14, /* in an atomic sequence, if only true exclusives count */
	INSN_PATCHED_ATOMIC =
		1 << 15, /* patching may give it INSN_ATOMIC; INSN_PATCHED in version 1 */
	INSN_PATCHED_EXCLUSIVE = 1 << 16, /* the same for INSN_EXCLUSIVE */
	INSN_NEEDS_TRAP_FLAG = 1 << 17, /* INSN_UNSTEPPABLE only for kernels that step with int3 */
	/* Only on architectures that were first indexed with version 3. */
	INSN_BEFORE_LOCAL_ENTRY = 1 << 18, /* callers from the same image skip it */
	INSN_BESIDE_FTRACE = 1 << 19,      /* ftrace writes it too, as a part of its call */

	INSN_START = 1 << 30, /* every instruction has it, so it is not stored */
};

/* Each chunk holds the instructions that start in this many bytes of a section. */
#define CODE_CHUNK_SPAN 16384U
#define CODE_INDEX_STEP 32U

struct insn_offset {
	uint16_t offset; /* from the chunk's key */
	uint32_t flags;  /* enum insn_flag */
};

/* CHUNK_CODE */
struct code_chunk {
	place_t start;
	VEC(struct insn_offset) instructions;
	VEC(struct insn_offset) ftrace_sites; /* those of them that have INSN_FTRACE */
	/* How many start before each step. A binary search would miss the CPU's cache more. */
	uint16_t index[CODE_CHUNK_SPAN / CODE_INDEX_STEP];
};

/* The number of instructions that start at or before a place, which must be in the chunk's span. */
size_t count_instructions_to(const struct code_chunk *chunk, place_t place);

/* `flags` has an item for each `unit` bytes of the chunk; starts are at most 15 units apart. */
void code_pack(const uint32_t *flags, size_t count, unsigned unit, struct buffer *out);
chunk_unpacker code_unpack;

/* CHUNK_CODE_RANGES */
struct code_ranges {
	struct range text;      /* _stext to _etext; empty if unknown, as in a module */
	struct range init_text; /* _sinittext to _einittext, the same */
	bool has_ftrace_sites;
	range_vec blacklist; /* sorted, and not overlapping */
};

void code_ranges_pack(const struct code_ranges *ranges, struct buffer *out);
chunk_unpacker code_ranges_unpack;

/* A direct call or jump to a `.part` symbol. */
struct split_call {
	place_t callee;
	place_t caller;
};
/* CHUNK_SPLIT_CALLS, sorted. All calls of one callee are in one chunk. */
typedef VEC(struct split_call) split_call_vec;

void split_calls_pack(const struct split_call *calls, size_t count, struct buffer *out);
chunk_unpacker split_calls_unpack;
