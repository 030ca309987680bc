#include "base/bulk.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
	HUGE_PAGE = 2 << 20,
	/* Below this, malloc recycles memory that is already mapped. */
	HUGE_ENOUGH = 16 << 20
};

struct error *bulk_alloc(uint64_t size, uint8_t **memory)
{
	if (size > BULK_LIMIT || size > SIZE_MAX / 2)
		return error_new("%" PRIu64 " MiB is over the limit of %" PRIu64 " MiB", size >> 20,
		                 BULK_LIMIT >> 20);
	if (size < HUGE_ENOUGH) {
		*memory = malloc(MAX(size, 1));
	} else {
		/* Huge pages take 512 times fewer faults to fill. */
		size = (size + HUGE_PAGE - 1) & ~(uint64_t)(HUGE_PAGE - 1);
		*memory = aligned_alloc(HUGE_PAGE, size);
		if (*memory)
			madvise(*memory, size, MADV_HUGEPAGE);
	}
	return *memory ? NULL : error_new("not enough memory for %" PRIu64 " MiB", size >> 20);
}
