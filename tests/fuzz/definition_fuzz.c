/* Lines of kprobe_events, through the parser, the arguments' rules and the table of events. */
#include "../unit/bare_kernel.h"
#include "kernel/check.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(checker_free) struct checker checker = { .kernel = bare_kernel() };

	for (char *rest = arena_strndup(&checker.arena, (const char *)data, size); rest;) {
		struct checked_line checked = check_line(&checker, strsep(&rest, "\n"));
		if ((checked.refusal == ACCEPTED) != !checked.why)
			abort();
	}
	return 0;
}
