/* What the entries of each of the kernel's tables look like, for tables.c to search by. */
#pragma once

#include "boot/kernel.h"

/* A possible entry. */
struct entry {
	const struct boot_kernel *kernel;
	uint64_t address;
	struct bytes bytes;
};

struct table_shape {
	struct table_name name; /* its section is NULL if an ELF file has none for it */
	const char
		*user; /* a function that only a kernel with this table has; NULL if all have it */
	const char *check; /* what the table lists, for the note */
	uint16_t machine;  /* 0: any */
	bool follows_init_text;
	uint8_t alignment;
	uint8_t sizes[4]; /* up to the first 0. Without any, it is not searched for, and only gives
	                     the note */
	bool (*is_entry)(struct entry entry);
	bool (*is_table)(const struct boot_kernel *kernel, struct address_range run); /* or NULL */
};

/* Up to the first without a `check`. */
extern const struct table_shape table_shapes[];
