/* Reads kernel tables such as __jump_table, whose layout depends on the version and config. */
#pragma once

#include "index/code/map.h"

/* Every entry starts with a pointer to code. */
struct table_layout {
	uint8_t entry_size;
	bool is_absolute; /* pointers have 64 bits; else they are 32-bit offsets from themselves */
};

struct kernel_table {
	const struct code_map *map;
	struct section_data data; /* empty if the image has no such table */
	struct table_layout layout;
	size_t count; /* 0 until a layout fits */
	size_t hits;  /* the entries that point at code */
};

MUST_CHECK struct error *table_find(const struct code_map *map, struct table_name name,
                                    struct kernel_table *table);
/*
 * Adopts this layout if more of its entries point at code than with the layouts tried before. Try
 * smaller entries first, because a multiple of the true size fits equally well.
 */
bool table_try_layout(struct kernel_table *table, struct table_layout layout);

/* Where the entry's first (0) or second (1) pointer points. */
place_t table_pointer(const struct kernel_table *table, size_t entry, unsigned pointer);
uint64_t table_number(const struct kernel_table *table, size_t entry, size_t offset, size_t size);
