/* Where distributions put the separate files that an ELF file names. */
#pragma once

#include "elf/elf.h"
#include "input/file.h"

/* An open ELF file. { 0 } is closed. */
struct elf_file {
	struct input_file input;
	struct elf_image *elf;
	char *path;
};

/* False, and it stays closed, unless the file at `path` has this build-id. */
bool elf_file_open(struct elf_file *file, const char *path, const char *build_id);
void elf_file_close(struct elf_file *file);

/*
 * Looks for the file with DWARF that `link` names, for the one at the absolute path `from`. Each
 * folder above that counts as a root, so that an unpacked package is as good as an installed one.
 */
bool find_separate_file(const char *from, struct elf_link link, struct elf_file *file);
