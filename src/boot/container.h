/* The headers that are put around a kernel so that it can be booted. */
#pragma once

#include "boot/flat_format.h"

enum boot_format {
	BOOT_NONE,
	BOOT_BZIMAGE, /* x86; holds a compressed ELF file */
	BOOT_ZBOOT,   /* EFI zboot; holds a compressed Image */
	BOOT_UKI,     /* a PE file whose .linux section is one of the others */
	BOOT_ARM64_IMAGE,
	BOOT_RISCV_IMAGE,
	BOOT_ARM_ZIMAGE,
	BOOT_S390_IMAGE, /* holds a flat image without a header, compressed or not */
};

/* From a file's first 4 KiB. */
enum boot_format boot_format_of(struct bytes start);

struct boot_payload {
	struct bytes bytes;      /* within the image */
	uint32_t plain_size;     /* once it is decompressed; 0 if the header does not say */
	struct flat_header flat; /* its format is NULL if the payload has headers of its own */
};

/* Whether the bytes start a compressed stream. */
typedef bool stream_test(struct bytes start);

/* What a bzImage, a zboot image, a UKI or an s390 image holds. Any other format is an error. */
MUST_CHECK struct error *boot_payload(struct bytes image, stream_test *is_stream,
                                      struct boot_payload *payload);

/* The release that the header of a bzImage or an s390 image gives, or NULL. */
const char *header_release(struct arena *arena, struct bytes image);

/* Where the last section of a PE file ends; 0 for any other file. */
uint64_t pe_file_size(struct bytes image);
