/* Finds the command, and runs it. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/spelling.h"
#include "base/str.h"
#include "cli/commands.h"

/* In the order of --help. */
static const struct {
	const struct command *command;
	const char *heading; /* of the group that starts here, or NULL */
} commands[] = {
	{ &add_command, "Index and probe" },
	{ &trace_command, NULL },
	{ &probe_command, NULL },
	{ &decode_command, NULL },
	{ &funcs_command, "Look things up" },
	{ &lines_command, NULL },
	{ &vars_command, NULL },
	{ &type_command, NULL },
	{ &callers_command, NULL },
	{ &callees_command, NULL },
	{ &sym_command, NULL },
	{ &where_command, NULL },
	{ &check_command, "Check probes against a kernel" },
	{ &diff_command, NULL },
	{ &list_command, "Manage the cache" },
	{ &id_command, NULL },
	{ &rm_command, NULL },
	{ &export_command, NULL },
	{ &verify_command, NULL },
};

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

/* Shell completion takes each line that starts with two spaces and a letter for a command. */
static void print_help(void)
{
	puts("Usage: dbgidx COMMAND [OPTION...] [OPERAND...]\n"
	     "Probe Linux kernels by function, source line and variable.\n\n"
	     "Watch a function on this host:\n"
	     "  $ sudo dbgidx trace 'vfs_read count file->f_inode->i_ino'\n"
	     "Index any kernel once, then print kprobe definitions for it:\n"
	     "  $ dbgidx add linux-image-*-dbg_*.deb\n"
	     "  $ dbgidx probe -k 6.12 'vfs_read count'");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (commands[i].heading)
			printf("\n%s:\n", commands[i].heading);
		printf("  %-9s%s\n", commands[i].command->name, commands[i].command->summary);
	}
	puts("\n'dbgidx help COMMAND' has examples and options. 'man dbgidx' has the syntax.");
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (streq(commands[i].command->name, name))
			return commands[i].command;
	return NULL;
}

static _Noreturn void unknown_command(const char *name)
{
	const struct command *nearest = NULL;
	unsigned least = typo_limit(name) + 1;

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		const char *known = commands[i].command->name;
		unsigned distance = *name && (starts_with(known, name) || starts_with(name, known))
		                            ? 1
		                            : edit_distance(name, known, least);

		if (distance < least) {
			least = distance;
			nearest = commands[i].command;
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
	start_heap_in_huge_page();
	snprintf(program, sizeof(program), "dbgidx %s", command->name);
	argv[1] = program;
	return (int)command->run(argc - 1, argv + 1);
}
