/*
 * DWARF 2 to 5 over plain bytes: files, and the units in them.
 *
 * libdw decodes an attribute by searching its DIE, keeps all that it has parsed, and wants a
 * handle for each thread, which makes walking a kernel's 19 million DIEs the whole cost of
 * indexing. tests/oracle/dwarf_reader.c holds this reader equal to libdw.
 */
#pragma once

#include "base/map.h"
#include "dwarf/abbrev.h"

/* Shared by all threads, and not changed after dwarf_file_prepare. */
struct dwarf_file {
	struct bytes info, abbrev, str, str_offsets, addr, line, line_str;
	struct bytes ranges, rnglists, loc, loclists;
	bool big_endian;
	const struct dwarf_file *alternate; /* dwz's, or NULL */
	VEC(struct { uint64_t offset; }) units;
};

/* Finds the units once the sections are set. Gives NULL, or what is wrong. */
const char *dwarf_file_prepare(struct dwarf_file *file, struct arena *arena);

/* Where a DIE is: its offset in .debug_info, marked if in the alternate file's. 0 is none. */
typedef uint64_t die_ref;
#define IN_ALTERNATE ((die_ref)1 << 62)

/* One thread's view of a file. Set `file`, and leave the rest 0. */
struct dwarf {
	const struct dwarf_file *file;
	const char *problem; /* the first damage met; after it, what is read means nothing */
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
	struct line_header *line_header; /* read when first needed */
};

/*
 * Opens the file's unit with this index, to read it and what it refers to. Units opened earlier
 * may be gone after this. NULL on damage.
 */
struct dwarf_unit *dwarf_start_unit(struct dwarf *dwarf, size_t index);
/* The unit that holds a DIE; NULL on damage. */
struct dwarf_unit *dwarf_unit_of(struct dwarf *dwarf, die_ref ref);
void dwarf_free(struct dwarf *dwarf);

/* Records damage. Gives false, for the caller to return. */
bool dwarf_fail(struct dwarf *dwarf, const char *problem);

/*
 * Many DIEs can point at one long list, so a small file could take any time. Work that a unit's
 * own size does not bound is paid from a budget in proportion to it. False once that is spent.
 */
static inline bool dwarf_spend(struct dwarf *dwarf, size_t steps)
{
	dwarf->budget -= (int64_t)steps;
	return likely(dwarf->budget >= 0) ||
	       dwarf_fail(dwarf, "a unit refers to far more than it holds");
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
/* The string that a number of this class stands for; "" on damage. */
const char *unit_string(const struct dwarf_unit *unit, enum form_class class, uint64_t number);
