/* The operand of `lines`. */
#include <assert.h>

#include "lookup/line_range.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	struct line_range range;
	struct error *error =
		line_range_parse(arena_strndup(&arena, (const char *)data, size), &arena, &range);

	assert(error || ((range.function || range.file) && range.first <= range.last));
	error_free(error);
	return 0;
}
