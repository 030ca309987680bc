/* A kernel that has no symbol table, presented as an ELF image with the symbols of its kallsyms. */
#pragma once

#include "boot/flat_format.h"

/* Gives a stripped vmlinux, such as the one in a bzImage, its symbols. An error changes nothing. */
MUST_CHECK struct error *boot_load_kallsyms(struct elf_image *elf);

/* Relocates a flat image in place, and opens it. The memory must outlive the image. */
MUST_CHECK struct error *boot_open_flat_image(const struct flat_header *header, uint8_t *memory,
                                              size_t size, struct elf_image **elf);
