#include "cli/probe_options.h"

#include "base/str.h"
#include "cli/commands.h"
#include "cli/limit_options.h"
#include "cli/perf_options.h"
#include "cli/site_options.h"
#include "plan/event_name.h"

enum {
	OPTION_GROUP = 0x100,
	OPTION_SPLIT,
	OPTION_STRICT,
	OPTION_FORCE,
	OPTION_FORMAT,
	OPTION_VMLINUX,
	OPTION_RANGE,
	OPTION_EXTERNS,
	OPTION_FILTER,
	OPTION_BOOTCONFIG,
};

static const struct argp_option option_table[] = {
	{ NULL, 0, NULL, 0, "Sites:", 1 },
	{ "file", 'f', "FILE", 0, "read one spec a line; - is standard input, # starts a comment",
	  0 },
	{ "force", OPTION_FORCE, NULL, 0, "also print the lines that the kernel would refuse", 0 },
	{ "strict", OPTION_STRICT, NULL, 0, "exit 1 if a site or an argument is lost", 0 },
	{ NULL, 0, NULL, 0, "Output:", 2 },
	{ "format", OPTION_FORMAT, "FORMAT", 0,
	  "kprobe (default), json, script, bootconfig, matrix, bpftrace or c", 0 },
	{ "group", OPTION_GROUP, "GROUP", 0, "the events' group (default: probe)", 0 },
	{ "split", OPTION_SPLIT, NULL, 0, "give each site an event of its own", 0 },
	{ NULL, 0, NULL, 0, "As perf probe spells them:", 4 },
	{ "definition", 'D', "SPEC", OPTION_ARG_OPTIONAL, "the same as SPEC alone", 0 },
	{ "add", 'a', NULL, OPTION_ALIAS, NULL, 0 },
	{ "funcs", 'F', "GLOB", OPTION_ARG_OPTIONAL, "run 'dbgidx funcs'", 0 },
	{ "line", 'L', "LINES", OPTION_ARG_OPTIONAL, "run 'dbgidx lines'", 0 },
	{ "vars", 'V', "SPEC", OPTION_ARG_OPTIONAL, "run 'dbgidx vars'", 0 },
	{ "range", OPTION_RANGE, NULL, 0, "with -V: show where each variable can be read", 0 },
	{ "externs", OPTION_EXTERNS, NULL, 0, "with -V: show globals too", 0 },
	{ "vmlinux", OPTION_VMLINUX, "FILE", 0, "the same as -k with a path", 0 },
	{ "quiet", 'q', NULL, OPTION_HIDDEN, NULL, 0 },
	{ "filter", OPTION_FILTER, "GLOB", OPTION_HIDDEN, NULL, 0 },
	{ "bootconfig", OPTION_BOOTCONFIG, NULL, OPTION_HIDDEN, NULL, 0 },
	{ 0 },
};

static const char help_text[] =
	"Print kprobe definitions for every copy of a function or source line.\n\n"
	"Examples:\n"
	"  dbgidx probe -k 6.1 'vfs_read count file->f_inode->i_ino'\n"
	"  dbgidx probe -k 6.1 vfs_read:12 'dm_mod:dev_create%return $retval'\n"
	"  dbgidx probe --all-kernels -f probes.txt --format script >probes.sh\v"
	"A SPEC is one word for the shell:\n"
	"  [?][[GROUP:]EVENT=][MOD:]FUNC[|FUNC...][@SRC][POINT] [ARG...]\n"
	"  [?][[GROUP:]EVENT=][MOD:]SRC:LINE|SRC;PATTERN [ARG...]\n"
	"Each may end with [if FILTER] [do stack,hist(FIELD)]. POINT is :RLINE, :*, "
	":LABEL, +OFFSET, ;PATTERN, %return, %call, %latency or %path. FUNC may be a "
	"glob. A|B takes the first that gives a line, and ? makes a spec optional. Sites "
	"that the kernel would refuse are left out, and counted on standard error.";

static const char *group_named(const char *name)
{
	struct error *error = check_group_name(name);

	if (error) {
		report(error_wrap(error, "--group"));
		exit(EXIT_UNUSABLE);
	}
	return name;
}

static void add_operand(struct probe_options *options, const char *value)
{
	if (value)
		vec_push_in(&options->common.arena, &options->common.operands, value);
}

static void set_delegate(struct probe_options *options, const struct command *command,
                         const char *value)
{
	if (options->delegate && options->delegate != command)
		usage_error("only one of -F, -L and -V can be given");
	options->delegate = command;
	add_operand(options, value);
}

/* A separate word after -D, -F, -L or -V arrives as an operand, which means the same. */
static error_t parse_perf_option(int key, char *value, struct probe_options *options)
{
	struct arena *arena = &options->common.arena;

	switch (key) {
	case 'D':
	case 'a':
		add_operand(options, value);
		return 0;
	case 'F':
		set_delegate(options, &funcs_command, value);
		return 0;
	case 'L':
		set_delegate(options, &lines_command, value);
		return 0;
	case 'V':
		set_delegate(options, &vars_command, value);
		return 0;
	case OPTION_RANGE:
	case OPTION_EXTERNS:
		vec_push_in(arena, &options->delegated_options,
		            key == OPTION_RANGE ? "--range" : "--externs");
		return 0;
	case 'q':
		options->quiet = true;
		return 0;
	case OPTION_FILTER:
		options->filter = value;
		return 0;
	case OPTION_BOOTCONFIG:
		options->format = FORMAT_BOOTCONFIG;
		return 0;
	case OPTION_VMLINUX:
		vec_push(&options->selection.kernels,
		         strchr(value, '/') ? value : arena_printf(arena, "./%s", value));
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct probe_options *options = state->input;
	struct arena *arena = &options->common.arena;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->selection;
		state->child_inputs[1] = &options->plan;
		state->child_inputs[2] = &options->plan;
		return 0;
	case 'f':
		vec_push_in(arena, &options->files, { value, options->common.operands.count });
		return 0;
	case OPTION_GROUP:
		options->plan.group = group_named(value);
		return 0;
	case OPTION_SPLIT:
		options->plan.split = true;
		return 0;
	case OPTION_STRICT:
		options->strict = true;
		return 0;
	case OPTION_FORCE:
		options->plan.force = true;
		return 0;
	case OPTION_FORMAT:
		options->format = format_named(value);
		return 0;
	default:
		return parse_perf_option(key, value, options);
	}
}

/* perf's filter is a glob, or an expression over globs. */
static void apply_filter(struct probe_options *options)
{
	if (options->delegate != &funcs_command || options->common.operands.count ||
	    strpbrk(options->filter, "!&|()"))
		usage_error(
			"--filter takes one glob, as in 'dbgidx funcs GLOB'; for more, use grep");
	add_operand(options, options->filter);
}

static void check_options(struct probe_options *options)
{
	if (options->filter)
		apply_filter(options);
	if (options->common.json && options->format != FORMAT_DEFAULT &&
	    options->format != FORMAT_JSON)
		usage_error("--json and --format ask for different formats");
	if (options->common.json)
		options->format = FORMAT_JSON;
	if (options->plan.within && options->plan.no_inlines)
		usage_error("--within keeps to inlined copies, which --no-inlines leaves out");
	if (options->plan.within && !*options->plan.within)
		usage_error("--within needs a function's name");
	if (options->format == FORMAT_BOOTCONFIG && options->plan.max_active)
		usage_error(
			"bootconfig cannot carry --maxactive; the formats kprobe and script can");
	options->plan.backend = format_backend(options->format);
	if (options->format == FORMAT_BOOTCONFIG)
		options->plan.time = AT_BOOT_TIME;
	if (options->delegate && options->files.count)
		usage_error("-f cannot be given with -F, -L or -V");
	if (options->delegate)
		return;
	if (options->delegated_options.count)
		usage_error("%s needs -V", options->delegated_options.items[0]);
	if (!options->common.operands.count && !options->files.count)
		usage_error("no spec given");
}

void parse_probe_options(int argc, char **argv, struct probe_options *options)
{
	const struct argp_child children[] = { { .argp = &selection_argp },
		                               { .argp = &site_options_argp },
		                               { .argp = &limit_options_argp },
		                               { .argp = &perf_only_argp },
		                               { 0 } };
	const struct argp argp = { .options = option_table,
		                   .parser = parse_option,
		                   .args_doc = "SPEC...",
		                   .doc = help_text,
		                   .children = children };

	parse_command(&argp, argc, argv, options, &options->common);
	check_options(options);
}

void probe_options_free(struct probe_options *options)
{
	selection_free(&options->selection);
	site_options_free(&options->plan);
	common_options_free(&options->common);
}

static void pass_option(string_vec *words, const char *option, const char *value)
{
	vec_push(words, option);
	if (value)
		vec_push(words, value);
}

enum exit_status run_delegate(struct probe_options *options)
{
	AUTO_VEC string_vec words = { 0 };

	vec_push(&words,
	         arena_printf(&options->common.arena, "dbgidx %s", options->delegate->name));
	pass_option(&words, "--cache", options->common.cache);
	vec_for_each(kernel, &options->selection.kernels)
		pass_option(&words, "-k", *kernel);
	vec_for_each(module, &options->selection.modules)
		pass_option(&words, "-m", *module);
	vec_for_each(option, &options->delegated_options)
		pass_option(&words, *option, NULL);
	if (options->delegate != &funcs_command)
		vec_for_each(folder, &options->plan.sources.folders)
			pass_option(&words, "-s", *folder);
	if (options->selection.all_kernels)
		pass_option(&words, "--all-kernels", NULL);
	if (options->format == FORMAT_JSON)
		pass_option(&words, "--json", NULL);
	if (options->delegate == &vars_command && options->format >= FORMAT_BPFTRACE)
		pass_option(&words, "--format", options->format == FORMAT_C ? "c" : "bpftrace");
	if (options->plan.no_inlines)
		pass_option(&words, "--no-inlines", NULL);
	if (options->plan.within)
		pass_option(&words, "--within", options->plan.within);
	vec_push(&words, "--");
	vec_for_each(operand, &options->common.operands)
		vec_push(&words, *operand);
	vec_push(&words, NULL);
	return options->delegate->run((int)words.count - 1, (char **)words.items);
}
