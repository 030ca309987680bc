#include "cli/traced_command.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/cli.h"

enum {
	EXIT_CANNOT_RUN = 126,
	EXIT_NOT_FOUND = 127
};

static _Noreturn void become_command(int gate, char **words, const sigset_t *mask)
{
	char go;

	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_DFL);
	sigprocmask(SIG_SETMASK, mask, NULL);
	if (TEMP_FAILURE_RETRY(read(gate, &go, 1)) != 1)
		_exit(EXIT_CANNOT_RUN);
	execvp(words[0], words);

	int status = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	report(error_errno(words[0]));
	_exit(status);
}

struct error *command_prepare(struct traced_command *command, char **words, const sigset_t *mask)
{
	int gate[2];

	if (pipe2(gate, O_CLOEXEC) != 0)
		return error_errno("pipe");
	/* If it were ignored, the command's status would be lost. */
	signal(SIGCHLD, SIG_DFL);

	pid_t pid = fork();
	struct error *error = pid < 0 ? error_errno("fork") : NULL;
	if (pid <= 0)
		close(gate[1]);
	if (!pid)
		become_command(gate[0], words, mask);
	close(gate[0]);
	if (!error)
		*command = (struct traced_command){ .pid = pid, .gate = gate[1] };
	return error;
}

static void close_gate(struct traced_command *command)
{
	if (command->gate >= 0)
		close(command->gate);
	command->gate = -1;
}

void command_release(struct traced_command *command)
{
	/* It fails only if the process was killed, which its status tells. */
	if (command->pid && write(command->gate, "", 1) == 1)
		close_gate(command);
}

static void reap(struct traced_command *command, int options)
{
	int status;

	if (!command->pid || command->has_ended ||
	    TEMP_FAILURE_RETRY(waitpid(command->pid, &status, options)) != command->pid)
		return;
	command->has_ended = true;
	command->status =
		WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNALLED + WTERMSIG(status);
}

void command_check(struct traced_command *command)
{
	reap(command, WNOHANG);
}

void command_signal(struct traced_command *command, int number)
{
	if (command->pid && !command->has_ended)
		kill(command->pid, number);
}

void command_wait(struct traced_command *command)
{
	if (command->pid)
		close_gate(command);
	reap(command, 0);
}
