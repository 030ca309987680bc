/* A kernel that has no symbol table, presented as an ELF image with the symbols of its kallsyms. */
#pragma once

#include "elf/elf.h"

/* Gives a stripped vmlinux, such as the one in a bzImage, its symbols. An error changes nothing. */
MUST_CHECK struct error *boot_load_kallsyms(struct elf_image *elf);

/* Whether the bytes start an Image of arm64 or riscv64. The functions below take only those. */
bool is_flat_image(struct bytes image);
/* Fails if an Image is shorter than its header says, or is of a kind that is not read. */
MUST_CHECK struct error *boot_check_flat_header(struct bytes image);
/* Relocates an Image in place, and opens it. The memory must outlive the image. */
MUST_CHECK struct error *boot_open_flat_image(uint8_t *memory, size_t size, struct elf_image **elf);
