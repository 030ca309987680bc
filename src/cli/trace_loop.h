/* Copies a run's events to standard output, decoded, until something ends the run. */
#pragma once

#include "cli/traced_command.h"
#include "output/decode.h"

/* The caller sets the first group, and blocks the signals that `signals` reads. */
struct trace_loop {
	int events;  /* trace_pipe */
	int signals; /* a signalfd */
	struct trace_decoder *decoder;
	struct traced_command *command;
	pid_t process; /* whose end ends the run; or 0 */

	struct buffer output; /* decoded, and not yet written from `written` on */
	size_t written;
	bool is_behind;    /* the last read left events in the kernel's buffer */
	int signal_number; /* that ended the run; SIGPIPE if nothing reads the output any more */
	bool is_from_terminal; /* so that the command got it too */
	struct error *error;
};

/* Whether a signal has come that ends the run. */
bool trace_loop_is_interrupted(struct trace_loop *loop);

/* Until such a signal, the end of the command or the process, or `milliseconds` if not 0. */
void trace_loop_run(struct trace_loop *loop, int64_t milliseconds);

/*
 * Once tracing is off, empties the kernel's buffer. It leaves the last of the output in `output`,
 * so that a stuck reader does not keep the probes in the kernel.
 */
void trace_loop_drain(struct trace_loop *loop);
