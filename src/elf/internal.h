/* The ELF reader's private state, and the functions that the files of this folder share. */
#pragma once

#include <elf.h>

#include "elf/elf.h"

/* Any section of the file, by its ELF index. */
struct file_section {
	const char *name; /* ".debug_x" for ".zdebug_x" */
	Elf64_Shdr header;
	bool is_gnu_compressed; /* a .zdebug section */
	uint32_t number;        /* in places; 0 unless allocated */
	uint32_t relocations;   /* the index of the first section that relocates this one, or 0 */
	uint32_t next_relocations; /* of such a section: the next for the same target */
	/* The base of its symbols: its address, or its offset among the sections of its name. */
	uint64_t address;
	struct bytes loaded; /* `data` is NULL until it has been read */
};

struct symbol_table {
	struct bytes entries;
	struct bytes names; /* ends in a NUL */
	struct bytes extended_indexes;
	size_t count;
};

struct elf_image {
	struct arena arena;
	VEC(uint8_t *) buffers; /* from bulk_alloc */
	struct elf_source source;

	uint16_t type;
	uint16_t machine;
	uint8_t word_size;
	bool big_endian;
	const struct arch *arch;
	const char *build_id;
	const char *release; /* set by elf_identify; may be NULL */

	VEC(struct file_section) all;
	section_vec sections;
	u32_vec index_of_number; /* parallel to `sections` */
	section_span_vec spans;

	uint32_t symtab; /* its index, or 0 */
	struct symbol_table table;
	uint64_t *symbol_values; /* for relocations, by symbol index */
	symbol_vec symbols;
	bool has_read_symbols;
	bool has_only_kallsyms;
	string_vec notes;

	/* Of a flat image; else empty. */
	flat_section_vec flat_sections;
	uint64_t flat_address;
};

static inline bool is_relocatable(const struct elf_image *elf)
{
	return elf->type == ET_REL;
}

static inline bool holds_bytes(const struct file_section *section)
{
	return section->header.sh_type != SHT_NOBITS && section->header.sh_type != SHT_NULL &&
	       section->header.sh_size;
}

static inline struct reader elf_reader(const struct elf_image *elf, struct bytes bytes)
{
	struct reader reader = reader_of(bytes);

	reader.big_endian = elf->big_endian;
	return reader;
}

/* open.c. The first of that name, with or without bytes; or NULL. */
struct file_section *find_section(const struct elf_image *elf, const char *name);

/* read.c */
MUST_CHECK struct error *read_at(const struct elf_image *elf, uint64_t offset, size_t size,
                                 void *out);
/* A section's bytes as the file has them. They may be borrowed from the source. */
MUST_CHECK struct error *read_stored(struct elf_image *elf, const struct file_section *section,
                                     struct runner *runner, struct bytes *bytes);
/* Its size once decompressed. */
MUST_CHECK struct error *plain_size(const struct elf_image *elf, const struct file_section *section,
                                    uint64_t *size);

/* Runs `work` on [0, size) in blocks, in parallel. Returns the earliest error. */
typedef struct error *block_work(void *context, uint64_t start, size_t size);
MUST_CHECK struct error *for_each_block(struct runner *runner, uint64_t size, size_t block_size,
                                        block_work *work, void *context);

/* relocation_table.c */
enum {
	RELOCATION_BATCH = 2048 /* entries to read at once, so that they stay in the CPU's cache */
};

uint64_t relocation_count(const struct elf_image *elf, const struct file_section *table);
/* Reads entries of any class and byte order. */
MUST_CHECK struct error *read_relocations(const struct elf_image *elf,
                                          const struct file_section *table, uint64_t first,
                                          size_t count, Elf64_Rela *entries);

/* relocate.c */
bool needs_relocating(const struct elf_image *elf, const struct file_section *section);
MUST_CHECK struct error *relocate(struct elf_image *elf, const struct file_section *section,
                                  struct runner *runner, uint8_t *data, size_t size);

/* symtab.c */
struct table_symbol {
	const char *name;
	uint64_t value;
	uint64_t size;
	const struct file_section *section; /* NULL if it is undefined, absolute or common */
	bool is_absolute;
	uint8_t type;
	uint8_t binding;
};

/* Fills `elf->table`, which stays empty if there is none. */
MUST_CHECK struct error *load_symbol_table(struct elf_image *elf);
struct table_symbol table_symbol(const struct elf_image *elf, size_t index);
/* NOWHERE unless it is defined in an allocated section. */
place_t symbol_place(const struct elf_image *elf, const struct table_symbol *symbol);

/* kallsyms.c. Takes the symbols in the table's order; sorts them, and sets `in_kallsyms`. */
void arrange_as_kallsyms(const struct elf_image *elf, symbol_vec *symbols);
