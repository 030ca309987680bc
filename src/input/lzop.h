/* The lzop file format, which only boot images use. Debian's libarchive is built without it. */
#pragma once

#include "base/error.h"

bool is_lzop(struct bytes start);

/* Sets `*plain` to heap memory, also after an error. It may take at most `limit` bytes. */
MUST_CHECK struct error *lzop_decode(struct bytes file, size_t limit, uint8_t **plain,
                                     size_t *size);
