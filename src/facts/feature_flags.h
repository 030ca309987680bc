/* CHUNK_FEATURES: what a kernel's image shows of its tracing code. kernel/ draws the conclusions.
 */
#pragma once

#include "base/buffer.h"
#include "facts/chunk.h"

/* Stored, as bit numbers: add new ones at the end. */
enum feature_flag {
	FEATURE_WHOLE_KERNEL, /* it is a real kernel, so a symbol that it lacks means something */
	FEATURE_README,

	/* In tracefs' README. */
	FEATURE_KPROBE_EVENTS,
	FEATURE_APPEND,
	FEATURE_IMMEDIATES,
	FEATURE_USER_MEMORY,
	FEATURE_POSITIONAL_ARGS,
	FEATURE_ARRAYS,
	FEATURE_SYMBOL_TYPE,
	FEATURE_SYMSTR_TYPE,
	FEATURE_CHAR_TYPE,
	FEATURE_PATH_TYPES,
	FEATURE_HEX_TYPES,
	FEATURE_COMM,
	FEATURE_BTF_ARGUMENTS,
	FEATURE_OPTIONAL_EVENT,
	FEATURE_RETURN_OFFSET,
	FEATURE_RETURN_SUFFIX,
	FEATURE_ENTRY_ARGS_ON_RETURN,

	/* Among the symbols. */
	FEATURE_KPROBE_EVENT_CODE,
	FEATURE_UNIQUE_SYMBOL_CHECK,
	FEATURE_NOTRACE_CHECK,
	FEATURE_ADDRESS_ADJUSTMENT,
	FEATURE_BOOT_TRACING,
	FEATURE_DATA_IN_KALLSYMS,
	FEATURE_KASLR,
};

struct feature_flags {
	uint64_t bits;
};

static inline bool has_feature_flag(struct feature_flags flags, enum feature_flag flag)
{
	return flags.bits >> flag & 1;
}

static inline void set_feature_flag(struct feature_flags *flags, enum feature_flag flag)
{
	flags->bits |= (uint64_t)1 << flag;
}

void feature_flags_pack(struct feature_flags flags, struct buffer *out);
chunk_unpacker feature_flags_unpack;
