/* What /proc says of the tasks that `trace` follows. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"

/* Whether this process's pids are those that the kernel traces by: not in a pid namespace. */
bool has_kernel_pids(void);
/* Appends the ids of the threads of a process and of its descendants, but not this one's. */
void append_task_ids(struct buffer *out, pid_t process);
bool process_is_running(pid_t process);
/* The kernel learns a task's name for the trace only when that leaves its CPU. */
void append_task_name(uint64_t pid, struct buffer *out);
