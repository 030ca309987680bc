/* Takes the kernel out of a boot image, so that it can be read as a vmlinux is. */
#pragma once

#include "input/file.h"

/*
 * Replaces the file's memory with the kernel in it, and opens that. A bzImage's kernel has no
 * symbols until load_kallsyms, since its build-id does not need them.
 */
MUST_CHECK struct error *boot_image_open(struct input_file *file, struct elf_image **elf);

/* Gives a kernel without symbols those of its kallsyms. The error names the package to add. */
MUST_CHECK struct error *load_kallsyms(struct elf_image *elf);

/* The release of a boot image that could not be read; NULL if that cannot be found either. */
const char *boot_image_release(struct arena *arena, const struct input_file *file);
