/* The kernel's verdict on each line of a file of definitions: what `check` shows. */
#pragma once

#include "base/text_lines.h"
#include "kernel/check.h"

struct line_verdict {
	struct numbered_line line;
	struct checked_line checked;
	/* Where the kernel's list of kprobes would show it; no symbol if that is unknown. */
	const char *symbol;
	uint32_t offset;
};

struct kernel_verdicts {
	struct target *target;
	VEC(struct line_verdict) lines;
	string_vec notes; /* warnings, and checks that could not be made */
	bool is_complete; /* every line was checked and accepted */
};
typedef VEC(struct kernel_verdicts) kernel_verdicts_vec;

/* The lines are taken in order, as if written to kprobe_events. It lives as long as the target. */
struct kernel_verdicts check_definitions(struct target *target, enum probe_time time,
                                         const numbered_line_vec *lines);
