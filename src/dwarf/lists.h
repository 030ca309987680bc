/* A DIE's address ranges and its location list, in DWARF 4's form or DWARF 5's. */
#pragma once

#include "dwarf/die.h"

struct list_entry {
	uint64_t start;
	uint64_t end;
	/* Locations only. */
	uint64_t start_view;
	uint64_t end_view;
	struct bytes expression;
};

struct dwarf_list {
	struct dwarf_unit *unit;
	struct reader in;
	struct reader views; /* DW_AT_GNU_locviews: a pair for each entry; may be empty */
	uint64_t base;
	bool of_locations;
	bool is_single; /* not a list, but one range of `length` bytes from `base` */
	uint64_t length;
};

/* From DW_AT_ranges, else DW_AT_low_pc and DW_AT_high_pc; empty with neither. */
void list_ranges(const struct die *die, struct dwarf_list *list);
/* From a DW_AT_location that is not a single expression. */
void list_locations(const struct die *die, struct dwarf_list *list);

/* False at the end, or at a corrupt entry. The entries before that remain valid. */
bool list_next(struct dwarf_list *list, struct list_entry *entry);
