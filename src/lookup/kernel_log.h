/* Reads what `where` is given: operands, kprobe definitions, and any log that has places in it. */
#pragma once

#include "base/error.h"
#include "lookup/log_ref.h"
#include "lookup/log_reports.h"

struct log_error {
	uint32_t line;
	const char *message;
};

struct kernel_log {
	struct bytes text;
	log_ref_vec refs;             /* in the order of the text */
	log_report_vec reports;       /* each reference is in exactly one */
	VEC(struct log_error) errors; /* malformed definitions */
	bool has_content;             /* more than blank lines and comments */
};

/* The result is in `arena`, and borrows `text`, which may be any bytes. */
struct kernel_log read_kernel_log(struct bytes text, struct arena *arena);
