/* CHUNK_FEATURES: what a kernel's image shows of its tracing code. kernel/ draws the conclusions.
 */
#pragma once

#include "base/buffer.h"
#include "facts/chunk.h"

/* Stored, as bit numbers: add new ones at the end. */
enum clue {
	CLUE_WHOLE_KERNEL, /* it is a real kernel, so a symbol that it lacks means something */
	CLUE_README,

	/* In tracefs' README. */
	CLUE_KPROBE_EVENTS,
	CLUE_APPEND,
	CLUE_IMMEDIATES,
	CLUE_USER_MEMORY,
	CLUE_POSITIONAL_ARGS,
	CLUE_ARRAYS,
	CLUE_SYMBOL_TYPE,
	CLUE_SYMSTR_TYPE,
	CLUE_CHAR_TYPE,
	CLUE_PATH_TYPES,
	CLUE_HEX_TYPES,
	CLUE_COMM,
	CLUE_BTF_ARGUMENTS,
	CLUE_OPTIONAL_EVENT,
	CLUE_RETURN_OFFSET,
	CLUE_RETURN_SUFFIX,
	CLUE_ENTRY_ARGS_ON_RETURN,

	/* Among the symbols. */
	CLUE_KPROBE_EVENT_CODE,
	CLUE_UNIQUE_SYMBOL_CHECK,
	CLUE_NOTRACE_CHECK,
	CLUE_ADDRESS_ADJUSTMENT,
	CLUE_BOOT_TRACING,
	CLUE_DATA_IN_KALLSYMS,
	CLUE_KASLR,
};

struct clues {
	uint64_t bits;
};

static inline bool has_clue(struct clues clues, enum clue clue)
{
	return clues.bits >> clue & 1;
}

static inline void add_clue(struct clues *clues, enum clue clue)
{
	clues->bits |= (uint64_t)1 << clue;
}

void clues_pack(struct clues clues, struct buffer *out);
chunk_unpacker clues_unpack;
