#include "base/bulk.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"

struct error *bulk_alloc(uint64_t size, uint8_t **memory)
{
	if (size > BULK_LIMIT || size > SIZE_MAX / 2)
		return error_new("%" PRIu64 " MiB is over the limit of %" PRIu64 " MiB", size >> 20,
		                 BULK_LIMIT >> 20);
	*memory = size < HUGE_ENOUGH ? malloc(MAX(size, 1)) : huge_pages_alloc(size);
	return *memory ? NULL : error_new("not enough memory for %" PRIu64 " MiB", size >> 20);
}
