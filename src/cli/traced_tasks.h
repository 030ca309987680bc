/* The command that `trace` runs, and the tasks of a process that it follows. */
#pragma once

#include <signal.h>

#include "base/buffer.h"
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

/* Whether this process's pids are those that the kernel traces by: not in a pid namespace. */
bool has_kernel_pids(void);
/* Appends the ids of the threads of a process and of its descendants, but not this one's. */
void append_task_ids(struct buffer *out, pid_t process);
bool process_is_running(pid_t process);
/* The kernel learns a task's name for the trace only when that leaves its CPU. */
void append_task_name(uint64_t pid, struct buffer *out);
