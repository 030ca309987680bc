/*
 * What is known of a build-id comes in parts. Each is taken from the best file that has it, so a
 * debug file and a stripped one complete each other.
 */
#pragma once

#include "base/macros.h"

/* Stored, so never renumbered. */
enum part {
	PART_SYMBOLS = 0,
	PART_DWARF = 1, /* functions, inlined copies, lines and variables */
	PART_CODE = 2,
	PART_MODULE_INFO = 3,
	PART_FEATURES = 4,
	PART_TYPES = 5, /* the definition of each struct, union and enum tag, and typedef */
	PART_BTF = 6,
	PART_COUNT
};

enum {
	/* A cache may hold parts that only a later dbgidx knows. They are kept and copied. */
	MAX_PARTS = 64
};

/*
 * A rank of PART_DWARF and PART_TYPES, for a kernel that is indexed in memory for one query. Only
 * the units that may have the query's functions were read. No cache file has it.
 */
enum {
	DWARF_OF_SOME_UNITS = 5
};

/* The version of this program's indexer for a part. */
uint8_t indexer_version(enum part part);

/* What a query may need to know of an image. Ask for these, and not for the part that has them. */
enum fact {
	FACT_SYMBOLS,
	FACT_INLINED_COPIES, /* and which source function the code belongs to */
	FACT_DUPLICATED_ENTRIES,
	FACT_LINES,
	FACT_LABELS,
	FACT_VARIABLES,
	FACT_COMPUTED_VALUES,
	FACT_PROTOTYPES,
	FACT_TYPES,
	FACT_TYPE_NAMES, /* typedefs by name, and enumerators */
	FACT_INSTRUCTIONS,
	FACT_CALLS,
	FACT_BTF,                 /* target/btf.h tells whether it can be used */
	FACT_EXCLUSIVE_SEQUENCES, /* INSN_EXCLUSIVE and INSN_PATCHED_EXCLUSIVE */
};

/* Where a fact is stored. It is known if the part has at least this rank and this version. */
struct fact_source {
	const char *name; /* for messages; a plural */
	enum part part;
	uint8_t rank;
	uint8_t version;
};

const struct fact_source *fact_source(enum fact fact);
/* Whether a part of this rank is good enough for the fact, whatever its version. */
bool rank_suffices(const struct fact_source *source, uint8_t rank);
