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

/* An open file, or else bytes in memory. Either is borrowed, and must outlive the image. */
struct elf_source {
	int fd;
	const uint8_t *memory;
	uint64_t size;
};

/* Where the section table ends, from a file's first bytes: most files end there too. */
uint64_t elf_expected_size(struct bytes start);

/* Reads the headers of any ELF file. Call elf_identify next, except for a dwz file. */
MUST_CHECK struct error *elf_image_open(struct elf_source source, struct elf_image **elf);
/* A second handle on an image, for another thread. The first must outlive it. */
MUST_CHECK struct error *elf_image_reopen(const struct elf_image *elf, struct elf_image **copy);
void elf_image_close(struct elf_image *elf);
DEFINE_CLEANUP(struct elf_image *, elf_image_close)

/* Lower-case hex; NULL if it has none. */
const char *elf_build_id(const struct elf_image *elf);

/* The kinds of ELF file. */
enum elf_role {
	ELF_ROLE_IMAGE,   /* a kernel or a module */
	ELF_ROLE_DWZ,     /* a dwz supplementary file */
	ELF_ROLE_DWO,     /* a .dwo or .dwp */
	ELF_ROLE_OBJECT,  /* a plain .o */
	ELF_ROLE_PROGRAM, /* anything else: user space, a vDSO, a boot loader */
};

/*
 * For ELF_ROLE_IMAGE, fills all of `identity` except its ranks; the build-id and the architecture
 * are NULL if missing or unknown. `path` is used only to guess a module's missing name.
 */
MUST_CHECK struct error *elf_identify(struct elf_image *elf, const char *path, enum elf_role *role,
                                      struct identity *identity);

/* A separate file that this one names. Either field may be NULL. */
struct elf_link {
	const char *path;
	const char *build_id;
};

/* From .gnu_debuglink. */
MUST_CHECK struct error *elf_debug_link(struct elf_image *elf, struct elf_link *link);
/* From .gnu_debugaltlink, or DWARF 5's .debug_sup. */
MUST_CHECK struct error *elf_dwz_link(struct elf_image *elf, struct elf_link *link);
/* The `build_id` by which such a link names this file; NULL if it has none. */
MUST_CHECK struct error *elf_dwz_id(struct elf_image *elf, const char **id);

const struct arch *elf_arch(const struct elf_image *elf);
enum image_kind elf_image_kind(const struct elf_image *elf);
/* As elf_identify found it; may be NULL. */
const char *elf_release(const struct elf_image *elf);

/* The allocated sections. A place's section number is an index into these, plus one. */
const section_vec *elf_sections(const struct elf_image *elf);
/* NOWHERE if no section holds the address. A section's end counts, unless another starts there. */
place_t elf_place(const struct elf_image *elf, uint64_t address);

/* Sorted by place, then in kallsyms' order. Mapping symbols ($x, $d) are among them. */
MUST_CHECK struct error *elf_symbols(struct elf_image *elf, const symbol_vec **symbols);
/* Whether it has a symbol table. This reads nothing. */
bool elf_has_symbols(const struct elf_image *elf);
/* False after `strip --strip-unneeded` or `strip -x`. */
MUST_CHECK struct error *elf_has_local_functions(struct elf_image *elf, bool *found);
/* Gives a fully stripped image the symbols of its debug file, which must outlive it. */
MUST_CHECK struct error *elf_borrow_symbols(struct elf_image *elf, struct elf_image *debug);

struct section_data {
	struct bytes bytes; /* empty if the file has no such section, or not its bytes */
	uint64_t address;
};

/*
 * Any section's bytes, decompressed and with its data relocations applied (a module's, or a
 * position-independent kernel's), read once. In a debug section an unknown relocation is an
 * error. `runner` may be NULL; a large section is read on all of its cores. Debug sections of
 * one name are joined, as a linker would; of allocated ones, this gives the first.
 */
MUST_CHECK struct error *elf_read_section(struct elf_image *elf, const char *name,
                                          struct runner *runner, struct section_data *data);
/* The same for the allocated section with this number. */
MUST_CHECK struct error *elf_read_allocated(struct elf_image *elf, uint32_t section,
                                            struct section_data *data);
/* Whether the file holds bytes of a section of this name. */
bool elf_has_section(const struct elf_image *elf, const char *name);
/* The same for the allocated section with this number. */
bool elf_has_bytes(const struct elf_image *elf, uint32_t section);

struct relocation {
	uint32_t offset; /* in the section that it patches */
	uint32_t type;
	const char *symbol; /* "" for a section symbol */
	place_t target;     /* the symbol, without the addend; NOWHERE if it is undefined */
	int64_t addend;
};
typedef VEC(struct relocation) relocation_vec;

/* The relocations of a module's allocated section, sorted by offset. */
MUST_CHECK struct error *elf_relocations(struct elf_image *elf, uint32_t section,
                                         relocation_vec *relocations);

/* What follows is for boot/, which presents a boot image as an ELF image. */

struct flat_section {
	const char *name; /* must outlive the image */
	uint32_t type;    /* SHT_* */
	uint32_t flags;   /* SHF_* */
	uint64_t address;
	uint64_t size;
};
typedef VEC(struct flat_section) flat_section_vec;

/* Opens a copy of a kernel's memory, which has no ELF headers. The bytes are borrowed. */
MUST_CHECK struct error *elf_image_open_flat(struct section_data memory, const struct arch *arch,
                                             flat_section_vec sections, struct elf_image **elf);
/* If so, its sections are not those of its vmlinux, and neither are its places. */
bool elf_is_flat(const struct elf_image *elf);

struct kallsyms_entry {
	const char *name;
	uint64_t address;
	char type; /* nm's letter; 0 for a table's bound that was found otherwise */
};
typedef VEC(struct kallsyms_entry) kallsyms_entry_vec;

/* Gives a kernel without a symbol table these symbols, and the arena that holds the arguments. */
void elf_use_kallsyms(struct elf_image *elf, kallsyms_entry_vec entries, string_vec notes,
                      struct arena *arena);
/* If so, the symbols have no sizes, and their types are inferred from their sections. */
bool elf_has_only_kallsyms(const struct elf_image *elf);
/* For the user: which of the kernel's tables could not be found. */
const string_vec *elf_notes(const struct elf_image *elf);
