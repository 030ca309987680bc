/* Any text is an error, or a spec that names a place and has a legal event name. */
#include "plan/event_name.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	const char *text = arena_strndup(&arena, size ? (const char *)data : "", size);
	struct spec spec;
	CLEANUP(error_free_p) struct error *error = spec_parse(text, &arena, &spec);

	if (!spec.text || !spec.key || !error != !spec.syntax_error)
		abort();
	if (error)
		return 0;
	if ((!spec.functions.count && !spec.file) ||
	    check_event_name(event_base_name(&spec, &(struct site){ .function = text }, &arena)))
		abort();
	if (spec.pasted && (spec.point != POINT_OFFSET || spec.number != spec.pasted->offset ||
	                    spec.functions.count != 1))
		abort();
	return 0;
}
