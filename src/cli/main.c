/* Finds the command, and runs it. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/spelling.h"
#include "base/str.h"
#include "cli/commands.h"

#define COMMAND_ADDRESS(name) &name##_command,
static const struct command *const commands[] = { FOR_EACH_COMMAND(COMMAND_ADDRESS) };

static void exit_without_memory(void)
{
	fputs("dbgidx: out of memory\n", stderr);
	_exit(EXIT_UNUSABLE);
}

/* Catches a failed write of what argp printed for --help. */
static void flush_output(void)
{
	write_output(&(struct buffer){ 0 });
}

static void print_help(void)
{
	puts("Usage: dbgidx COMMAND [OPTION...] [OPERAND...]\n"
	     "Index Linux debug info once, then make kprobe definitions for any cached kernel.\n");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("  %-9s%s\n", commands[i]->name, commands[i]->summary);
	puts("\nSee 'dbgidx COMMAND --help', or the manual: man dbgidx.");
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (streq(commands[i]->name, name))
			return commands[i];
	return NULL;
}

static _Noreturn void unknown_command(const char *name)
{
	const struct command *nearest = NULL;
	unsigned least = typo_limit(name) + 1;

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		const char *known = commands[i]->name;
		unsigned distance = *name && (starts_with(known, name) || starts_with(name, known))
		                            ? 1
		                            : edit_distance(name, known, least);

		if (distance < least) {
			least = distance;
			nearest = commands[i];
		}
	}
	if (name[0] == '-')
		usage_error("a command must come before '%s'", name);
	if (nearest)
		usage_error("unknown command '%s': did you mean %s?", name, nearest->name);
	usage_error("unknown command '%s'", name);
}

/* As in git, --json and --cache may come before the command. Moves the command to argv[1]. */
static void bring_command_forward(int argc, char **argv)
{
	int at = 1;

	while (at < argc && (streq(argv[at], "--json") || streq(argv[at], "--cache") ||
	                     starts_with(argv[at], "--cache=")))
		at += streq(argv[at], "--cache") ? 2 : 1;
	if (at >= argc)
		usage_error("no command given");

	char *command = argv[at];
	for (; at > 1; at--)
		argv[at] = argv[at - 1];
	argv[1] = command;
}

int main(int argc, char **argv)
{
	static char program[32];

	out_of_memory_handler = exit_without_memory;
	/* Past `ulimit -f`, a write then fails as on a full disk. */
	signal(SIGXFSZ, SIG_IGN);
	atexit(flush_output);
	bring_command_forward(argc, argv);
	if (streq(argv[1], "help") && argc > 2 && argv[2][0] != '-' && !streq(argv[2], "help")) {
		static char help_option[] = "--help";

		argv[1] = argv[2];
		argv[2] = help_option;
	}
	if (streq(argv[1], "--help") || streq(argv[1], "-h") || streq(argv[1], "help")) {
		print_help();
		return EXIT_DONE;
	}
	if (streq(argv[1], "--version")) {
		puts("dbgidx " DBGIDX_VERSION);
		return EXIT_DONE;
	}

	const struct command *command = find_command(argv[1]);
	if (!command)
		unknown_command(argv[1]);
	snprintf(program, sizeof(program), "dbgidx %s", command->name);
	argv[1] = program;
	return (int)command->run(argc - 1, argv + 1);
}
