#include "cli/trace_options.h"

#include "base/str.h"
#include "cli/limit_options.h"
#include "cli/site_options.h"

enum {
	OPTION_SYSTEM = 0x100,
	OPTION_DURATION,
	OPTION_STRICT,
	OPTION_BUFFER_SIZE,

	MAX_SECONDS = 1000 * 1000 * 1000,
	MAX_BUFFER_KILOBYTES = 16 << 20,
};

static const struct argp_option option_table[] = {
	{ NULL, 0, NULL, 0, "Sites:", 1 },
	{ "file", 'f', "FILE", 0, "read one spec a line; - is standard input, # starts a comment",
	  0 },
	{ "strict", OPTION_STRICT, NULL, 0, "do not start if a site or an argument is lost", 0 },
	{ NULL, 0, NULL, 0, "What is traced, and for how long:", 2 },
	{ "pid", 'p', "PID", 0, "this process and its children, until it ends", 0 },
	{ "system", OPTION_SYSTEM, NULL, 0, "every task, even with CMD or -p", 0 },
	{ "duration", OPTION_DURATION, "SECONDS", 0, "end after this long", 0 },
	{ "buffer-size", OPTION_BUFFER_SIZE, "KB", 0, "room for the events of each CPU", 3 },
	{ 0 },
};

static const char help_text[] =
	"Add probes to this host's kernel, print their events, then remove them.\n\n"
	"Examples:\n"
	"  sudo dbgidx trace 'vfs_read count if count > 65536'\n"
	"  sudo dbgidx trace 'sys_openat filename:ustring' -- ls\n"
	"  sudo dbgidx trace 'sys_fsync%latency do hist(ns)' --duration 10\v"
	"It needs root. A SPEC is as for 'dbgidx probe', and may end with\n"
	"  [if FILTER] [do stack,hist(FIELD)]\n"
	"With CMD, it traces that and its children until it ends, and exits with its "
	"status. Otherwise Ctrl-C ends it.";

static int64_t milliseconds_in(const char *text)
{
	char *end;
	double seconds = strtod(text, &end);

	if (*end || !(seconds >= 0.001 && seconds <= MAX_SECONDS))
		usage_error("--duration needs a number of seconds, not '%s'", text);
	return (int64_t)(seconds * 1000);
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct trace_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->selection;
		state->child_inputs[1] = &options->plan;
		state->child_inputs[2] = &options->plan;
		return 0;
	case 'f':
		vec_push_in(&options->common.arena, &options->files, value);
		return 0;
	case 'p':
		options->pid = (pid_t)number_option("-p", value, 1, INT32_MAX);
		return 0;
	case OPTION_SYSTEM:
		options->is_system = true;
		return 0;
	case OPTION_DURATION:
		options->milliseconds = milliseconds_in(value);
		return 0;
	case OPTION_STRICT:
		options->strict = true;
		return 0;
	case OPTION_BUFFER_SIZE:
		options->buffer_kilobytes =
			number_option("--buffer-size", value, 1, MAX_BUFFER_KILOBYTES);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static void check_options(struct trace_options *options)
{
	if (!options->common.operands.count && !options->files.count)
		usage_error("no spec given");
	if (options->command && !*options->command)
		usage_error("no command follows --");
	if (options->command && options->pid)
		usage_error("only one of -p and a command can be given");
	if (options->selection.all_kernels || options->selection.kernels.count > 1)
		usage_error("only the running kernel can be traced");
	if (options->plan.time == BEFORE_LOAD)
		usage_error("only a loaded module's build can be checked, so --before-load is for "
		            "probe");
	if (options->plan.within && options->plan.no_inlines)
		usage_error("--within keeps to inlined copies, which --no-inlines leaves out");
	if (!options->selection.kernels.count)
		vec_push(&options->selection.kernels, "running");
	options->is_system |= !options->command && !options->pid;
}

void parse_trace_options(int argc, char **argv, struct trace_options *options)
{
	const struct argp_child children[] = { { .argp = &selection_argp },
		                               { .argp = &site_options_argp },
		                               { .argp = &limit_options_argp },
		                               { 0 } };
	const struct argp argp = { .options = option_table,
		                   .parser = parse_option,
		                   .args_doc = "SPEC... [-- CMD...]",
		                   .doc = help_text,
		                   .children = children };
	int own = 1;

	while (own < argc && !streq(argv[own], "--"))
		own++;
	if (own < argc)
		options->command = argv + own + 1;
	parse_command(&argp, own, argv, options, &options->common);
	check_options(options);
}

void trace_options_free(struct trace_options *options)
{
	selection_free(&options->selection);
	site_options_free(&options->plan);
	common_options_free(&options->common);
}
