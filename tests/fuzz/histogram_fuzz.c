/* Any text is no histogram, or one whose keys lie in that text, in order. */
#include <assert.h>
#include <string.h>

#include "tracefs/histogram.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const triggers[] = { "hist:keys=a:size=128",
		                                "hist:keys=a.log2:size=128" };
	CLEANUP(arena_free) struct arena arena = { 0 };
	const char *text = arena_strndup(&arena, size ? (const char *)data : "", size);

	for (size_t i = 0; i < ARRAY_SIZE(triggers); i++) {
		const uint8_t *next = (const uint8_t *)text, *end = next + strlen(text);
		struct histogram histogram;

		if (!parse_histogram(text, triggers[i], &arena, &histogram))
			continue;
		vec_for_each(row, &histogram.rows) {
			assert(row->key.data > next && row->key.data + row->key.size < end);
			next = row->key.data + row->key.size;
		}
	}
	return 0;
}
