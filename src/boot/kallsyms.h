/*
 * Finds and decodes the tables that scripts/kallsyms.c writes into a 64-bit kernel.
 * Nothing points to them, and vendors backport changes to them, so they are found by their shape.
 */
#pragma once

#include "base/error.h"
#include "elf/elf.h"

enum {
	MAX_KALLSYMS = 4 << 20,        /* symbols */
	MAX_KALLSYMS_TEXT = 256 << 20, /* bytes of all their names */
};

struct kallsyms_table {
	/* In the table's order. Until kallsyms_rebase, an address is an offset from the base. */
	kallsyms_entry_vec entries;
	/* With CONFIG_KALLSYMS_ABSOLUTE_PERCPU, so many at the start do not depend on the base. */
	size_t absolute_count;
	/* If so, the base is the address of the bytes that were searched. */
	bool is_pc_relative;
	/* If not, it is the value of kallsyms_relative_base, which is at this offset in them. */
	uint64_t relative_base;
};

/* `bytes` must start at an address that is a multiple of 8. The table lives in `arena`. */
MUST_CHECK struct error *kallsyms_decode(struct bytes bytes, bool big_endian, struct arena *arena,
                                         struct kallsyms_table *table);

/* The base of a table that was decoded from these bytes, if their relocations are applied. */
uint64_t kallsyms_base(const struct kallsyms_table *table, struct section_data searched,
                       bool big_endian);
void kallsyms_rebase(struct kallsyms_table *table, uint64_t base);
