/* A kernel's memory and kallsyms while they are examined, which the files of this folder share. */
#pragma once

#include "boot/bytes.h"
#include "boot/kallsyms.h"

struct address_range {
	uint64_t start;
	uint64_t end;
};

static inline bool address_in(struct address_range range, uint64_t address)
{
	return range.start <= address && address < range.end;
}

struct boot_kernel {
	const struct arch *arch;
	struct arena *arena;
	VEC(struct section_data) memory; /* with relocations applied */
	struct address_range extent;     /* of the whole kernel, with its bss */
	kallsyms_entry_vec symbols;      /* sorted by address */
	kallsyms_entry_vec bounds;       /* of tables that were found by their shape */
	struct address_range text;
	struct address_range init_text;
	struct address_range read_only; /* it holds the read-only data, and perhaps more */
	string_vec notes;
};

/* kernel.c */
/* From an address to the end of its section; empty if the image has no bytes there. */
struct bytes memory_at(const struct boot_kernel *kernel, uint64_t address);
/* Empty unless one section has all of them. */
struct bytes memory_in(const struct boot_kernel *kernel, struct address_range range);
/* In the kernel's byte order; 0 if the image has no bytes there. */
uint64_t number_in_memory(const struct boot_kernel *kernel, uint64_t address, size_t size);
/* What a 32-bit offset from its own address points at. */
uint64_t relative_pointer_at(const struct boot_kernel *kernel, uint64_t address);
/* A length of 0 if the image has no bytes there. */
struct instruction instruction_at(const struct boot_kernel *kernel, uint64_t address);
/* Of a symbol or a bound; 0 if there is none. A global one hides a local one. */
uint64_t address_of_symbol(const struct boot_kernel *kernel, const char *name);
struct address_range range_between(const struct boot_kernel *kernel, const char *start,
                                   const char *end);
bool is_symbol_address(const struct boot_kernel *kernel, uint64_t address);

/* verify.c. Sets the three ranges, and fails unless the symbols fit the memory. */
MUST_CHECK struct error *verify_symbols(struct boot_kernel *kernel);

/*
 * tables.c. Adds the bounds of the tables that neither kallsyms nor a section of `elf` gives, or
 * else a note. `elf` may be NULL.
 */
void find_tables(struct boot_kernel *kernel, const struct elf_image *elf);

/* embedded.c. Each is empty if it is not found. */
struct bytes find_notes(const struct boot_kernel *kernel);
struct bytes find_btf(const struct boot_kernel *kernel);

/* symbols.c. Gives `elf` the symbols, the bounds, the notes and the memory of `kernel->arena`. */
void give_symbols(struct boot_kernel *kernel, struct elf_image *elf);
