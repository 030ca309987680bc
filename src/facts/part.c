#include "facts/part.h"

#include "facts/btf.h"
#include "facts/code.h"

/*
 * Raise a part's version with every change to what is stored for it, be it a fix or a new fact.
 * `add` then indexes that part of a cached file again.
 */
static const uint8_t versions[PART_COUNT] = {
	[PART_SYMBOLS] = 2,     [PART_DWARF] = 4,    [PART_CODE] = 3,
	[PART_MODULE_INFO] = 1, [PART_FEATURES] = 2, /* since 2, it records which flags are known */
	[PART_TYPES] = 3,       [PART_BTF] = 1,
};

/* A new fact gets the version that first stores it, so that it is unknown for older images. */
static const struct fact_source sources[] = {
	[FACT_SYMBOLS] = { "symbols", PART_SYMBOLS, 1, 1 },
	[FACT_INLINED_COPIES] = { "inlined copies", PART_DWARF, 1, 1 },
	[FACT_DUPLICATED_ENTRIES] = { "duplicated entries", PART_DWARF, 1, 2 },
	[FACT_LINES] = { "lines", PART_DWARF, 1, 1 },
	[FACT_LABELS] = { "labels", PART_DWARF, 1, 3 },
	[FACT_VARIABLES] = { "variables", PART_DWARF, 1, 1 },
	[FACT_COMPUTED_VALUES] = { "computed values", PART_DWARF, 1, 4 },
	[FACT_PROTOTYPES] = { "prototypes", PART_DWARF, 1, 1 },
	[FACT_TYPES] = { "types", PART_TYPES, 1, 1 },
	[FACT_TYPE_NAMES] = { "typedefs and enum constants", PART_TYPES, 1, 3 },
	[FACT_BTF] = { "BTF types", PART_BTF, BTF_FROM_SECTION, 1 },
	[FACT_INSTRUCTIONS] = { "instructions", PART_CODE, CODE_FROM_BYTES, 1 },
	[FACT_CALLS] = { "calls", PART_CODE, CODE_FROM_BYTES, 3 },
	[FACT_EXCLUSIVE_SEQUENCES] = { "exclusive sequences", PART_CODE, CODE_FROM_BYTES, 2 },
};

uint8_t indexer_version(enum part part)
{
	return versions[part];
}

const struct fact_source *fact_source(enum fact fact)
{
	return &sources[fact];
}

bool rank_suffices(const struct fact_source *source, uint8_t rank)
{
	if (source->part == PART_CODE &&
	    (rank == CODE_FROM_FLAT_IMAGE || rank == CODE_WITH_KALLSYMS))
		rank = CODE_FROM_BYTES;
	return rank >= source->rank;
}
