#include "cli/perf_options.h"

enum {
	OPTION_DEMANGLE = 0x1300,
	OPTION_TARGET_NS,
	OPTION_SYMFS
};

static const struct argp_option options[] = {
	{ "dry-run", 'n', NULL, OPTION_HIDDEN, NULL, 0 },
	{ "verbose", 'v', NULL, OPTION_HIDDEN, NULL, 0 },
	{ "demangle", OPTION_DEMANGLE, NULL, OPTION_HIDDEN, NULL, 0 },
	{ "no-demangle", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0 },
	{ "demangle-kernel", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0 },
	{ "no-demangle-kernel", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0 },
	{ "list", 'l', "EVENT", OPTION_HIDDEN | OPTION_ARG_OPTIONAL, NULL, 0 },
	{ "del", 'd', "EVENT", OPTION_HIDDEN | OPTION_ARG_OPTIONAL, NULL, 0 },
	{ "exec", 'x', "FILE", OPTION_HIDDEN | OPTION_ARG_OPTIONAL, NULL, 0 },
	{ "target-ns", OPTION_TARGET_NS, "PID", OPTION_HIDDEN | OPTION_ARG_OPTIONAL, NULL, 0 },
	{ "symfs", OPTION_SYMFS, "DIR", OPTION_HIDDEN | OPTION_ARG_OPTIONAL, NULL, 0 },
	{ 0 },
};

static _Noreturn void refuse(const char *message, const char *equivalent)
{
	exit(report(error_hint(error_usage("%s", message), "%s", equivalent)));
}

static error_t parse_option(int key, __attribute__((unused)) char *value,
                            __attribute__((unused)) struct argp_state *state)
{
	switch (key) {
	case 'n':
	case 'v':
	case OPTION_DEMANGLE:
		return 0;
	case 'l':
		refuse("-l: probe does not look at the running kernel",
		       "run 'dbgidx where -k running -f /sys/kernel/tracing/kprobe_events'");
	case 'd':
		refuse("-d: probe does not change the running kernel",
		       "run 'sh FILE remove' on a script from --format script, or 'perf probe -d'");
	case 'x':
	case OPTION_TARGET_NS:
		refuse("-x and --target-ns are for uprobes, which dbgidx does not make",
		       "use 'perf probe -x'; for a kernel or a module, give its path to -k or -m");
	case OPTION_SYMFS:
		refuse("--symfs: probe reads the cache, and searches no folder",
		       "run 'dbgidx add DIR' once");
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp perf_only_argp = { .options = options, .parser = parse_option };
