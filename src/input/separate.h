/* Finds separate debug files and dwz files in the places where distributions put them. */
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
 * Looks for the debug file that `link` names. `from` is the absolute path of the file that has the
 * link. Each folder above it is tried as a root, so an unpacked package works like an installed
 * one.
 */
bool find_separate_file(const char *from, struct elf_link link, struct elf_file *file);
