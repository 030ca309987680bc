/* The options that every command has. */
#include <errno.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/cli.h"

enum {
	OPTION_CACHE = 0x1000,
	OPTION_JSON,
	OPTION_USAGE
};

static const char *command_name = "dbgidx";

struct parser_inputs {
	struct common_options *common;
	void *command;
};

static error_t parse_common(int key, char *value, struct argp_state *state)
{
	struct parser_inputs *inputs = state->input;
	struct common_options *common = inputs->common;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = inputs->command;
		return 0;
	case OPTION_CACHE:
		if (!*value)
			usage_error("--cache needs a file name");
		common->cache = value;
		return 0;
	case OPTION_JSON:
		common->json = true;
		return 0;
	case 'h':
	case '?':
		argp_state_help(state, state->out_stream, ARGP_HELP_STD_HELP);
		return 0;
	case OPTION_USAGE:
		argp_state_help(state, state->out_stream, ARGP_HELP_USAGE | ARGP_HELP_EXIT_OK);
		return 0;
	case ARGP_KEY_ARG:
		vec_push_in(&common->arena, &common->operands, value);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

/* Leaves out argp's paragraph on the arguments of short options. */
static char *filter_help(int key, const char *text, void *input)
{
	(void)input;
	return key == ARGP_KEY_HELP_DUP_ARGS_NOTE ? NULL : (char *)text;
}

/* cron and system services may leave HOME unset. A bare chroot has no users either. */
static const char *home_folder(void)
{
	const char *home = getenv("HOME");

	if (home && *home)
		return home;

	const struct passwd *user = getpwuid(geteuid());
	return user ? user->pw_dir : "";
}

static const char *default_cache(struct arena *arena)
{
	const char *chosen = getenv("DBGIDX_CACHE");
	const char *caches = getenv("XDG_CACHE_HOME");

	if (chosen && *chosen)
		return chosen;
	if (caches && *caches)
		return arena_printf(arena, "%s/dbgidx/cache.db", caches);
	return arena_printf(arena, "%s/.cache/dbgidx/cache.db", home_folder());
}

void parse_command(const struct argp *argp, int argc, char **argv, void *input,
                   struct common_options *common)
{
	static const struct argp_option options[] = {
		{ NULL, 0, NULL, 0, "Every command:", -1 },
		{ "cache", OPTION_CACHE, "FILE", 0,
		  "the cache (default: $DBGIDX_CACHE, else ~/.cache/dbgidx/cache.db)", 0 },
		{ "json", OPTION_JSON, NULL, 0, "print JSON", 0 },
		{ "help", 'h', NULL, 0, "print this help", 0 },
		{ NULL, '?', NULL, OPTION_ALIAS, NULL, 0 },
		{ "usage", OPTION_USAGE, NULL, 0, "print only the usage", 0 },
		{ 0 },
	};
	const struct argp_child children[] = { { .argp = argp }, { 0 } };
	const struct argp whole = { .options = options,
		                    .parser = parse_common,
		                    .children = children,
		                    .help_filter = filter_help };
	struct parser_inputs inputs = { common, input };

	command_name = argv[0];
	argp_err_exit_status = EXIT_UNUSABLE;
	if (argp_parse(&whole, argc, argv, ARGP_IN_ORDER | ARGP_NO_HELP, NULL, &inputs) != 0)
		exit(EXIT_UNUSABLE);
	if (!common->cache)
		common->cache = default_cache(&common->arena);
}

void common_options_free(struct common_options *common)
{
	arena_free(&common->arena);
}

void usage_error(const char *format, ...)
{
	struct buffer text = { 0 };
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);

	struct error *error = error_usage("%s", buffer_string(&text));
	buffer_free(&text);
	exit(report(error_hint(error, "see '%s --help'", command_name)));
}

uint64_t number_option(const char *option, const char *text, uint64_t least, uint64_t most)
{
	char *end;

	errno = 0;
	uint64_t value = strtoull(text, &end, 10);
	if (*text < '0' || *text > '9' || *end || errno || value < least || value > most)
		usage_error("%s needs a number from %" PRIu64 " to %" PRIu64 ", not '%s'", option,
		            least, most, text);
	return value;
}
