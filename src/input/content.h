/* Recognizes a file's type by its magic number. */
#pragma once

#include "base/macros.h"

enum content {
	CONTENT_OTHER,
	CONTENT_ELF,
	CONTENT_COMPRESSED, /* by a codec of base/decoder.h */
	CONTENT_WRAPPED,    /* in an RPM's headers, or compressed in a rarer way */
	CONTENT_ARCHIVE,
	CONTENT_BOOT_IMAGE,
	CONTENT_DATABASE,
};

enum {
	CONTENT_PREFIX = 4096 /* the bytes that content_of needs */
};

enum content content_of(struct bytes start);
