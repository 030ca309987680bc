/* One image to facts. */
#pragma once

#include "elf/elf.h"

/* Ranks of PART_SYMBOLS: the less a file was stripped, the more symbols it has. */
enum {
	SYMBOLS_OF_FLAT_IMAGE = 5, /* see CODE_FROM_FLAT_IMAGE */
	GLOBAL_SYMBOLS = 10,
	SYMBOLS_OF_KALLSYMS = 15,
	LOCAL_SYMBOLS = 20,
	UNSTRIPPED = 30
};

/* A module's DWARF means nothing until it is relocated. */
static inline bool can_read_dwarf(enum image_kind kind, const struct arch *arch)
{
	return kind == IMAGE_KERNEL || arch->relocation_count;
}

static inline bool has_readable_dwarf(const struct elf_image *elf)
{
	return can_read_dwarf(elf_image_kind(elf), elf_arch(elf)) &&
	       elf_has_section(elf, ".debug_info");
}

/* Whether indexing the parts that have a rank takes reading the DWARF. */
static inline bool needs_dwarf(const uint8_t *ranks)
{
	return ranks[PART_DWARF] || ranks[PART_TYPES];
}

/* Sets the ranks and versions of the parts that this file can give. It reads little or nothing. */
MUST_CHECK struct error *rank_parts(struct elf_image *elf, struct identity *identity);

/* A copy that lives in `arena`. */
struct identity copy_identity(struct arena *arena, const struct identity *identity);

/* The arguments of index_dwarf. Each may be NULL or empty. */
struct index_options {
	struct elf_image *dwz;
	string_vec only_functions;
	struct runner *runner;
};

/*
 * Indexes the parts whose rank in `identity` is not 0, into `facts`, which starts as { 0 } and
 * outlives the image. The caller frees its arena, also after an error.
 */
MUST_CHECK struct error *index_image(struct elf_image *elf, const struct identity *identity,
                                     struct index_options options, struct image_facts *facts);
