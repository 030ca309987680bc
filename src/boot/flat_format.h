/* The kernels that are shipped as a flat copy of memory: those of arm64, riscv64 and s390x. */
#pragma once

#include "boot/kernel.h"

/* It runs to the next one whose start is known. */
struct known_section {
	const char *name;  /* NULL for padding */
	const char *start; /* a symbol */
	unsigned flags;
	uint64_t (*locate)(
		const struct boot_kernel *kernel); /* if no symbol marks it; 0 if unknown */
};

struct flat_format {
	const char *arch;
	struct address_range link_range; /* where it can be linked, if its header does not say */
	bool has_rodata_after_init;
	const struct known_section *sections; /* up to the first that is zeroed */
};

extern const struct flat_format s390_flat_format;

/* What is known of such a kernel before its kallsyms is read. */
struct flat_header {
	const struct flat_format *format;
	uint64_t memory_size; /* with the bss */
	uint64_t start;       /* the address of its first byte. If it is 0, so is the rest */
	struct address_range relocations; /* .rela.dyn; empty if every pointer is in place */
	uint64_t dynamic_symbols;
};

/* Whether the bytes start an Image of arm64 or riscv64, which has its header within it. */
bool is_flat_image(struct bytes image);
/* Fails if such an Image is shorter than its header says, or is of a kind that is not read. */
MUST_CHECK struct error *read_flat_header(struct bytes image, struct flat_header *header);
