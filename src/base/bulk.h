/* Memory for a size that a file chose, which may be hundreds of megabytes or a lie. */
#pragma once

#include "base/error.h"

/* No ELF file or section unpacks to more than this. */
#define BULK_LIMIT ((uint64_t)4 << 30)

/* Not cleared; release it with free(). Too much is an error, where xmalloc would end the program.
 */
MUST_CHECK struct error *bulk_alloc(uint64_t size, uint8_t **memory);
