/* CHUNK_FEATURES: what a vmlinux shows of its tracing code. kernel/ draws the conclusions. */
#pragma once

#include "base/buffer.h"
#include "facts/chunk.h"

/* Stored, as bit numbers: add new ones at the end, and raise the version of PART_FEATURES. */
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

	/* Among the symbols of one architecture. */
	FEATURE_INT3_STEPPING,
	FEATURE_EXACT_EXCLUSIVES,

	FEATURE_TABLES_MISSING, /* it is a boot image in which some of the tables were not found */

	/* In the README. */
	FEATURE_CURRENT,
	FEATURE_THIS_CPU,
	FEATURE_TYPECASTS,

	/* Among the messages of error_log. */
	FEATURE_NESTING_LIMIT,
	FEATURE_RECORD_LIMIT,
	FEATURE_ARGUMENT_COUNT_ERROR,

	FEATURE_COUNT
};

/* A flag is unknown if the file could not show it, or an older indexer did not look for it. */
struct feature_flags {
	uint64_t known;
	uint64_t present; /* a subset of `known` */
};
_Static_assert(FEATURE_COUNT <= 64, "pack further flags as a second pair of words");

static inline bool feature_flag_is_known(struct feature_flags flags, enum feature_flag flag)
{
	return flags.known >> flag & 1;
}

/* Known to be present. */
static inline bool has_feature_flag(struct feature_flags flags, enum feature_flag flag)
{
	return flags.present >> flag & 1;
}

/* Records that the file could have shown the flag. It is absent unless it is set too. */
static inline void set_feature_flag_known(struct feature_flags *flags, enum feature_flag flag)
{
	flags->known |= (uint64_t)1 << flag;
}

static inline void set_feature_flag(struct feature_flags *flags, enum feature_flag flag)
{
	set_feature_flag_known(flags, flag);
	flags->present |= (uint64_t)1 << flag;
}

/* Whether the symbols are those of a kernel's tracing code, so that a missing one is evidence. */
static inline bool shows_tracing_code(struct feature_flags flags)
{
	return has_feature_flag(flags, FEATURE_WHOLE_KERNEL) ||
	       has_feature_flag(flags, FEATURE_KPROBE_EVENT_CODE);
}

void feature_flags_pack(struct feature_flags flags, struct buffer *out);
chunk_unpacker feature_flags_unpack;
