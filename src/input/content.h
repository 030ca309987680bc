/* What a file is, by its first bytes. */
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
	CONTENT_PREFIX = 1024 /* so many bytes tell */
};

enum content content_of(struct bytes start);
