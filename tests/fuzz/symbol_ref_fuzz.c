/* What `where -f` reads: places, definitions and logs. */
#include <assert.h>

#include "lookup/where.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	struct log_state log = { 0 };
	symbol_ref_vec refs = { 0 };

	for (char *rest = arena_strndup(&arena, (const char *)data, size); rest;) {
		const char *line = strsep(&rest, "\n");

		error_free(
			where_read_line(&log, line + (*line == ' '), *line == ' ', &arena, &refs));
	}
	vec_for_each(ref, &refs) {
		assert(ref->text && *ref->text);
		assert(!ref->is_return_address || (ref->symbol && ref->offset));
		assert(!ref->build_id || ref->module);
	}
	return 0;
}
