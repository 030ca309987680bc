/*
 * A reader of DWARF 2 to 5 in memory: files, and the units in them.
 *
 * libdw is not used for this. It searches a DIE for each attribute, keeps all that it has parsed,
 * and needs a handle for each thread, so walking a kernel's 19 million DIEs would dominate the time
 * of indexing. tests/oracle/dwarf_reader.c checks this reader against libdw.
 */
#pragma once

#include "base/map.h"
#include "dwarf/abbrev.h"

/* Shared by all threads, and not changed after dwarf_file_prepare. */
struct dwarf_file {
	struct bytes info, abbrev, str, str_offsets, addr, line, line_str;
	struct bytes ranges, rnglists, loc, loclists;
	bool big_endian;
	const struct dwarf_file *dwz; /* the supplementary file, or NULL */
	VEC(struct { uint64_t offset; }) units;
};

/* Finds the units once the sections are set. Gives NULL, or what is wrong. */
const char *dwarf_file_prepare(struct dwarf_file *file, struct arena *arena);

/* A DIE's offset in .debug_info, plus IN_DWZ_FILE if it is in the dwz file. 0 is none. */
typedef uint64_t die_ref;
#define IN_DWZ_FILE ((die_ref)1 << 62)

/* One thread's view of a file. Set `file`, and leave the rest 0. */
struct dwarf {
	const struct dwarf_file *file;
	const char *problem; /* the first error; whatever is read after it is invalid */
	int64_t budget;      /* see dwarf_spend */
	struct arena arena;
	struct map units;   /* by start */
	struct map abbrevs; /* by offset and format */
};

struct dwarf_unit {
	struct dwarf *dwarf;
	const struct dwarf_file *file;
	struct unit_format format;
	die_ref start; /* of its header */
	die_ref root;
	struct bytes bytes; /* from `start` on */
	/* A little-endian word can be loaded from any byte before this one. */
	const uint8_t *words_end;
	abbrev_table abbrevs;
	uint64_t base_address, addr_base, str_offsets_base, rnglists_base, loclists_base;
	bool is_rust;
	struct line_header *line_header; /* read when first needed */
};

/*
 * Opens the file's unit with this index. This may close units that were opened earlier. NULL if it
 * is corrupt.
 */
struct dwarf_unit *dwarf_start_unit(struct dwarf *dwarf, size_t index);
/* The unit that holds a DIE; NULL if it is corrupt. */
struct dwarf_unit *dwarf_unit_of(struct dwarf *dwarf, die_ref ref);
void dwarf_free(struct dwarf *dwarf);

/* Records an error. Returns false, for the caller to return. */
bool dwarf_fail(struct dwarf *dwarf, const char *problem);

/*
 * Many DIEs can point at one long list, so a small crafted file could take unbounded time. Work
 * that the unit's size does not bound is charged to a budget proportional to that size. False once
 * the budget is used up.
 */
static inline bool dwarf_spend(struct dwarf *dwarf, size_t steps)
{
	dwarf->budget -= (int64_t)steps;
	return likely(dwarf->budget >= 0) ||
	       dwarf_fail(dwarf, "a unit refers to too much data for its size");
}

/* A reader from `offset` to the end of one of the file's sections; failed if that is outside. */
static inline struct reader dwarf_reader_at(const struct dwarf_file *file, struct bytes section,
                                            uint64_t offset)
{
	struct reader in = reader_of(section);

	in.big_endian = file->big_endian;
	read_bytes(&in, offset);
	return in;
}

/* Reads the length that starts a unit or table, and narrows `in` to it. Gives the offset size. */
uint8_t read_initial_length(struct reader *in);

/* Entry `index` of the unit's part of .debug_addr. */
uint64_t unit_address(const struct dwarf_unit *unit, uint64_t index);
/* The string that a number of this class stands for; "" if the number is invalid. */
const char *unit_string(const struct dwarf_unit *unit, enum form_class class, uint64_t number);
