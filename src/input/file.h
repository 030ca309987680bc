/* One decompressed input file, from disk or from a package. */
#pragma once

#include <sys/stat.h>

#include "elf/elf.h"
#include "input/content.h"

/* { 0 } is closed. */
struct input_file {
	enum content content;     /* never compressed or wrapped */
	struct elf_source source; /* of an ELF file; a boot image is always in memory */
	uint8_t *memory;
	bool is_on_disk;
	int fd;
	struct stat status;
};

/* Errors do not name the file, and leave it for the caller to close. */
MUST_CHECK struct error *input_open(const char *path, struct input_file *file);
/* The same for heap memory, which the file now owns. */
MUST_CHECK struct error *input_adopt(uint8_t *memory, size_t size, struct input_file *file);
/* Replaces its memory with what a part of that unpacks to: `expected` bytes, or 0 if unknown. */
MUST_CHECK struct error *input_narrow(struct input_file *file, struct bytes part,
                                      uint64_t expected);
/* The same, but also if that is neither an ELF file nor a boot image. `expected` is not 0. */
MUST_CHECK struct error *input_narrow_to_any(struct input_file *file, struct bytes part,
                                             uint64_t expected);
void input_close(struct input_file *file);

/* Only opens a regular file on disk: `content` and `source` are not set. */
MUST_CHECK struct error *input_open_raw(const char *path, struct input_file *file);

/* Fails if the file changed since it was opened, because what was read may be inconsistent. */
MUST_CHECK struct error *input_check_unchanged(const struct input_file *file);
