/* A kernel that has no symbol table, presented as an ELF image with the symbols of its kallsyms. */
#pragma once

#include "elf/elf.h"

/* Gives a stripped vmlinux, such as the one in a bzImage, its symbols. An error changes nothing. */
MUST_CHECK struct error *boot_load_kallsyms(struct elf_image *elf);

/* Fails if an arm64 Image is shorter than its header says, or is of a kind that is not read. */
MUST_CHECK struct error *boot_check_arm64_header(struct bytes image);
/* Relocates an arm64 Image in place, and opens it. The memory must outlive the image. */
MUST_CHECK struct error *boot_open_arm64_image(uint8_t *memory, size_t size,
                                               struct elf_image **elf);
