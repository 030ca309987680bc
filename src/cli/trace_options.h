/* The command line of `dbgidx trace`. */
#pragma once

#include <sys/types.h>

#include "cli/session.h"
#include "plan/plan.h"

struct trace_options {
	struct common_options common; /* its arena holds `files` */
	struct selection selection;
	struct plan_options plan;
	string_vec files;
	char **command; /* ends with NULL; NULL if none is given */
	pid_t pid;      /* or 0 */
	bool is_system; /* every task is traced */
	bool strict;
	int64_t milliseconds;      /* 0: no limit */
	uint64_t buffer_kilobytes; /* 0: the kernel's default */
};

/* Exits on wrong usage. */
void parse_trace_options(int argc, char **argv, struct trace_options *options);
void trace_options_free(struct trace_options *options);
