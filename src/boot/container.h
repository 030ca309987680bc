/* The headers that are put around a kernel so that it can be booted. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

enum boot_format {
	BOOT_NONE,
	BOOT_BZIMAGE, /* x86; holds a compressed ELF file */
	BOOT_ZBOOT,   /* EFI zboot; holds a compressed Image */
	BOOT_UKI,     /* a PE file whose .linux section is one of the others */
	BOOT_ARM64_IMAGE,
	BOOT_RISCV_IMAGE,
	BOOT_ARM_ZIMAGE,
	BOOT_S390_IMAGE,
};

/* From a file's first 4 KiB. */
enum boot_format boot_format_of(struct bytes start);

struct boot_payload {
	struct bytes bytes;  /* within the image */
	uint32_t plain_size; /* once it is decompressed; 0 if the header does not say */
};

/* What a bzImage, a zboot image or a UKI holds. Any other format is an error. */
MUST_CHECK struct error *boot_payload(struct bytes image, struct boot_payload *payload);

/* The release in a bzImage's setup header, or NULL. */
const char *bzimage_release(struct arena *arena, struct bytes image);

/* Where the last section of a PE file ends; 0 for any other file. */
uint64_t pe_file_size(struct bytes image);
