/* Divides a log into reports and boots, and reads what they say about their kernel. */
#pragma once

#include "base/vec.h"
#include "lookup/log_line.h"

/* An oops, a warning, or a tracer's run of stacks: one kernel printed all of it. */
struct log_report {
	size_t first, end;    /* its references */
	const char *release;  /* NULL if unknown */
	const char *build_id; /* vmlinux's; NULL if unknown */
	bool has_kernel_offset;
	uint64_t kernel_offset; /* what KASLR added to the link-time addresses */
	bool has_time;          /* it has dmesg's timestamps, which tie it to its neighbours */
};
typedef VEC(struct log_report) log_report_vec;

/* Start with { arena }. */
struct report_splitter {
	struct arena *arena;
	log_report_vec reports; /* those that are complete, and have references */
	struct log_report report;
	bool has_title, has_frames, is_ended, is_from_tool;
	struct {
		size_t first_report;
		const char *release, *build_id;
		bool has_banner; /* so the release holds for all that follows */
		bool has_kernel_offset, is_ended;
		uint64_t kernel_offset, seconds;
	} boot;
};

/* Call it for each line, before its references are added. True if the line opens a report. */
bool reports_read_line(struct report_splitter *splitter, const struct log_line *line);

enum ref_origin {
	FROM_MESSAGE,
	FROM_REGISTERS,
	FROM_BACKTRACE,
	FROM_TOOL,
	FROM_OPERAND,
};

/* The references up to `end` are new. */
void reports_add_refs(struct report_splitter *splitter, size_t end, enum ref_origin origin);
void reports_finish(struct report_splitter *splitter);
