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
	CODE_FROM_SYMBOLS = 1, /* the file has no bytes of code: only zones are known */
	CODE_FROM_BYTES = 2,
};

/* What is known of one instruction. Stored; the first three are the commonest. */
enum mark {
	MARK_ENTERED = 1 << 0, /* it can be reached other than from the one before it */
	MARK_LEAVES = 1 << 1,  /* the one after it may not be the next to run */
	MARK_PADDING = 1 << 2, /* it changes neither the arguments nor the stack pointer */
	MARK_UNSTEPPABLE = 1 << 3,
	MARK_FTRACE = 1 << 4,
	MARK_SKIPPED = 1 << 5, /* endbr64 */
	MARK_ATOMIC = 1 << 6,
	MARK_JUMP_LABEL = 1 << 7,
	MARK_STATIC_CALL = 1 << 8,
	MARK_BUG = 1 << 9,
	MARK_TRAP = 1 << 10,
	MARK_FIXUP = 1 << 11,
	MARK_PATCHED = 1 << 12, /* on some CPUs only, it is a start and can be stepped */
	MARK_CFI = 1 << 13,
	MARK_START = 1 << 14, /* every instruction has it */
};

/* Each chunk holds the instructions that start in this many bytes of a section. */
#define CODE_CHUNK_SPAN 16384U

struct marked_offset {
	uint16_t offset; /* from the chunk's key */
	uint16_t marks;
};

/* CHUNK_CODE */
struct code_chunk {
	place_t start;
	VEC(struct marked_offset) instructions;
	VEC(struct marked_offset) ftrace_sites; /* those of them that have MARK_FTRACE */
};

/* `marks` has an item for each `unit` bytes of the chunk; starts are at most 15 units apart. */
void code_pack(const uint16_t *marks, size_t count, unsigned unit, struct buffer *out);
chunk_unpacker code_unpack;

/* CHUNK_ZONES */
struct zones {
	struct range text;      /* _stext to _etext; empty if unknown, as in a module */
	struct range init_text; /* _sinittext to _einittext, the same */
	bool has_ftrace_sites;
	range_vec blacklist; /* ascending and apart */
};

void zones_pack(const struct zones *zones, struct buffer *out);
chunk_unpacker zones_unpack;

/* A direct call or jump to a `.part` symbol. */
struct piece_call {
	place_t piece;
	place_t caller;
};
/* CHUNK_PIECE_CALLS, sorted. All calls of a piece are in one chunk. */
typedef VEC(struct piece_call) piece_call_vec;

void piece_calls_pack(const struct piece_call *calls, size_t count, struct buffer *out);
chunk_unpacker piece_calls_unpack;
