/*
 * One run of `trace` on this host: the instance dbgidx_run_N, and the probes in a group of that
 * name. The run holds the instance's trace_pipe open, so the kernel refuses to remove the instance
 * while the run lives, and its free_buffer, so tracing goes off when it dies. That is how a later
 * run tells what a killed one left. The script's `watch` follows the same rules, and
 * tests/kernel/tracing_guest.sh holds both to them.
 */
#pragma once

#include "tracefs/settings.h"

/* Start with `root` alone. */
struct trace_run {
	const char *root;
	struct arena arena;
	const char *name; /* NULL unless it has started */
	const char *instance;
	int pipe; /* does not block */
	int free_buffer;
};

/* Removes what killed runs left, and gives their names. */
string_vec remove_dead_runs(struct trace_run *run);

MUST_CHECK struct error *trace_run_start(struct trace_run *run);
/* Writes one of the instance's files. */
MUST_CHECK struct error *trace_run_write(struct trace_run *run, const char *file, const char *text);
/* The setting must be for a site whose group is the run's name. */
MUST_CHECK struct error *trace_run_make(struct trace_run *run, const struct setting *setting);
/* Takes away all that the run has made, if it has started. The arena stays. */
MUST_CHECK struct error *trace_run_end(struct trace_run *run);

/* How often the probes of one event did not fire. */
struct missed_hits {
	const char *event;
	bool is_return;
	uint64_t count;
};
typedef VEC(struct missed_hits) missed_hits_vec;

missed_hits_vec trace_run_missed(struct trace_run *run);
/* The events that the buffer had no room for. */
uint64_t trace_run_lost(struct trace_run *run);
