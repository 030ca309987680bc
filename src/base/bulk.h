/* Memory whose size comes from a file, and so may be very large or invalid. */
#pragma once

#include "base/error.h"

/* No ELF file or section unpacks to more than this. */
#define BULK_LIMIT ((uint64_t)4 << 30)

/* Not cleared; release it with free(). Unlike xmalloc, it fails with an error. */
MUST_CHECK struct error *bulk_alloc(uint64_t size, uint8_t **memory);
