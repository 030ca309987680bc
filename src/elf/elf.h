/*
 * One ELF image of a kernel or module. What it returns lives until elf_image_close. Functions
 * that take a const image may be called from several threads at once; the others may not.
 *
 * A module has no addresses, so its sections are laid out here, apart from each other and well
 * above 0, for relocations to be applied. Those addresses never leave index/: elf_place turns
 * them into places.
 */
#pragma once

#include "arch/arch.h"
#include "base/error.h"
#include "base/runner.h"
#include "facts/image.h"

struct elf_image;

void elf_image_close(struct elf_image *elf);
DEFINE_CLEANUP(struct elf_image *, elf_image_close)

const struct arch *elf_arch(const struct elf_image *elf);
enum image_kind elf_kind(const struct elf_image *elf);

/* The allocated sections, in the order that places count them. */
const section_vec *elf_sections(const struct elf_image *elf);
/* NOWHERE if no section holds the address. A section's end counts, unless another starts there. */
place_t elf_place(const struct elf_image *elf, uint64_t address);

/* Sorted by place, then in kallsyms' order. Mapping symbols ($x, $d) are among them. */
MUST_CHECK struct error *elf_symbols(struct elf_image *elf, const symbol_vec **symbols);

struct section_data {
	struct bytes bytes; /* empty if the file has no such section, or not its bytes */
	uint64_t address;
};

/*
 * Any section's bytes, decompressed and with its data relocations applied (a module's, or a
 * position-independent kernel's), read once. In a debug section an unknown relocation is an
 * error. `runner` may be NULL; a large section is read on all of its cores.
 */
MUST_CHECK struct error *elf_read_section(struct elf_image *elf, const char *name,
                                          struct runner *runner, struct section_data *data);
/* The same for the allocated section with this number. */
MUST_CHECK struct error *elf_read_allocated(struct elf_image *elf, uint32_t section,
                                            struct section_data *data);
/* Whether the file holds bytes of a section of this name. */
bool elf_has_section(const struct elf_image *elf, const char *name);

struct relocation {
	uint32_t offset; /* in the section that it patches */
	uint32_t type;
	const char *symbol; /* "" for a section's own */
	place_t target;     /* the symbol, without the addend; NOWHERE if it is undefined */
	int64_t addend;
};
typedef VEC(struct relocation) relocation_vec;

/* The relocations of a module's allocated section, sorted by offset. */
MUST_CHECK struct error *elf_relocations(struct elf_image *elf, uint32_t section,
                                         relocation_vec *relocations);
