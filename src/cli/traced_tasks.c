#include "cli/traced_tasks.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tracefs/files.h"

#define INITIAL_PID_NAMESPACE 0xeffffffcU /* PROC_PID_INIT_INO */

bool has_kernel_pids(void)
{
	struct stat namespace;

	return stat("/proc/self/ns/pid", &namespace) != 0 ||
	       namespace.st_ino == INITIAL_PID_NAMESPACE;
}

void append_task_ids(struct buffer *out, pid_t process)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	const char *folder = arena_printf(&arena, "/proc/%d/task", process);
	DIR *tasks = process == getpid() ? NULL : opendir(folder);

	if (!tasks)
		return;
	for (const struct dirent *task; (task = readdir(tasks));) {
		if (*task->d_name == '.')
			continue;
		buffer_printf(out, "%s ", task->d_name);

		char *children = read_kernel_file(&arena, folder,
		                                  arena_concat(&arena, task->d_name, "/children"));
		for (long child; (child = strtol(children, &children, 10)) > 0;)
			append_task_ids(out, (pid_t)child);
	}
	closedir(tasks);
}

/* A zombie has ended, unless it leads threads that go on. */
bool process_is_running(pid_t process)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	const char *status =
		read_kernel_file(&arena, arena_printf(&arena, "/proc/%d", process), "status");

	return *status && !(strstr(status, "\nState:\tZ") && strstr(status, "\nThreads:\t1\n"));
}

void append_task_name(uint64_t pid, struct buffer *out)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	const char *line =
		read_kernel_file(&arena, arena_printf(&arena, "/proc/%" PRIu64, pid), "comm");

	buffer_append(out, line, strlen(line) - (*line != '\0'));
}
