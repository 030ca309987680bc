/* The kernel's tables of places in its code, whose layout depends on its version and config. */
#pragma once

#include "index/code/map.h"

/* Where a table is: between two symbols of a kernel, or else in a section of its own. */
struct table_name {
	const char *start;
	const char *end;
	const char *section;
};

/* Every entry starts with a pointer to code. */
struct table_layout {
	uint8_t entry_size;
	bool is_absolute; /* pointers have 64 bits; else they are 32-bit offsets from themselves */
};

struct table {
	const struct code_map *map;
	struct section_data data; /* empty if the image has no such table */
	struct table_layout layout;
	size_t count; /* 0 until a layout fits */
	size_t hits;  /* the entries that point at code */
};

MUST_CHECK struct error *table_find(const struct code_map *map, struct table_name name,
                                    struct table *table);
/*
 * Takes this layout if its entries point at code more often than those of the layouts tried
 * before. Try the smaller ones first, as a multiple of the true size fits just as well.
 */
bool table_try_layout(struct table *table, struct table_layout layout);

/* Where the entry's first (0) or second (1) pointer points. */
place_t table_pointer(const struct table *table, size_t entry, unsigned pointer);
uint64_t table_number(const struct table *table, size_t entry, size_t offset, size_t size);
