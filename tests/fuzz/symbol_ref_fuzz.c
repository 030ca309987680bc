/* What `where -f` reads: places, definitions and logs. */
#include <assert.h>

#include "lookup/kernel_log.h"
#include "output/annotated_log.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	CLEANUP(buffer_free) struct buffer out = { 0 };
	struct kernel_log log = read_kernel_log((struct bytes){ data, size }, &arena);
	size_t covered = 0;
	uint32_t line = 1;

	vec_for_each(ref, &log.refs) {
		assert(ref->ref.text && *ref->ref.text);
		assert(!ref->ref.build_id || ref->ref.module);
		assert(ref->line >= line);
		line = ref->line;
	}
	vec_for_each(report, &log.reports) {
		assert(report->first == covered && report->end > report->first);
		assert(!report->build_id || report->release);
		covered = report->end;
	}
	assert(covered == log.refs.count);

	print_annotated(&out, log.text, &(struct annotations){ 0 }, false);
	assert(out.size == size && (!size || memcmp(out.data, data, size) == 0));
	out.size = 0;
	print_annotated(&out, log.text, &(struct annotations){ 0 }, true);
	for (size_t i = 0; i < out.size; i++)
		assert(out.data[i] >= ' ' || out.data[i] == '\n' || out.data[i] == '\t');
	return 0;
}
