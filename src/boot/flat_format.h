/* What differs between the Images of arm64 and riscv64, which have the same header. */
#pragma once

#include "boot/kernel.h"

/* It runs to the next one whose start is known. */
struct known_section {
	const char *name; /* NULL for padding */
	const char *start;
	unsigned flags;
};

struct flat_format {
	uint16_t machine;
	struct address_range link_range; /* where such a kernel can be linked */
	bool has_rodata_after_init;
	const struct known_section *sections; /* up to the first without a start */
};

/* NULL unless the bytes start an Image. */
const struct flat_format *flat_format_of(struct bytes image);
