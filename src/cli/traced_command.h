/* The command that `trace` runs. It is forked early, and starts once the probes are in place. */
#pragma once

#include <signal.h>

#include "base/error.h"

enum {
	EXIT_SIGNALLED = 128 /* a shell adds the number of the signal */
};

/* { 0 } is none. */
struct traced_command {
	pid_t pid;
	int gate; /* the process waits to read from this, unless it is -1 */
	bool has_ended;
	int status; /* as a shell gives it */
};

/* Makes its process, which waits for command_release and then takes `mask` for its signals. */
MUST_CHECK struct error *command_prepare(struct traced_command *command, char **words,
                                         const sigset_t *mask);
void command_release(struct traced_command *command);
/* Sets `has_ended` if it has. */
void command_check(struct traced_command *command);
void command_signal(struct traced_command *command, int number);
/* One that was never released ends without running. */
void command_wait(struct traced_command *command);
