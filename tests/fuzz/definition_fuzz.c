/* Lines of kprobe_events, through the parser, the arguments' rules and the table of events. */
#include "../unit/bare_kernel.h"
#include "kernel/check.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_lines(struct kernel *kernel, const uint8_t *data, size_t size)
{
	CLEANUP(checker_free) struct checker checker = { .kernel = kernel };

	for (char *rest = arena_strndup(&checker.arena, (const char *)data, size); rest;) {
		struct checked_line checked = check_line(&checker, strsep(&rest, "\n"));
		if ((checked.refusal == ACCEPTED) != !checked.why)
			abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	for (enum bare_release release = 0; release < BARE_RELEASE_COUNT; release++)
		check_lines(bare_kernel_of(release), data, size);
	return 0;
}
