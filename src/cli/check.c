/* dbgidx check: the kernel's verdict on definitions that exist already. */
#include "cli/commands.h"
#include "cli/input_lines.h"
#include "cli/session.h"
#include "output/verdicts.h"

enum {
	OPTION_BEFORE_LOAD = 0x100
};

struct check_options {
	struct selection selection;
	enum probe_time time;
};

static error_t parse_option(int key, __attribute__((unused)) char *value, struct argp_state *state)
{
	struct check_options *options = state->input;

	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = &options->selection;
	else if (key == OPTION_BEFORE_LOAD)
		options->time = BEFORE_LOAD;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp check_argp = {
	.options =
		(const struct argp_option[]){
			{ "before-load", OPTION_BEFORE_LOAD, NULL, 0,
	                  "the lines are written before their modules load, so init code counts",
	                  0 },
			{ 0 },
		},
	.parser = parse_option,
	.args_doc = "FILE...",
	.doc = "Tell whether the kernel will accept each line of a file of kprobe "
	       "definitions.\n\n"
	       "Example:\n"
	       "  dbgidx check -k 6.12 probes.kprobe\v"
	       "The lines are taken as written to kprobe_events in order, with the kernel's "
	       "modules loaded. FILE may be -, for standard input. Each row has three "
	       "tab-separated fields: ok or refused, the line, and the place where the kernel "
	       "puts the probe or the reason. The exit status is 1 if a line is refused.",
	.children = selection_children,
};

static struct error *check_files(struct common_options *common, const struct check_options *options,
                                 enum exit_status *status)
{
	CLEANUP(session_close) struct session session = { 0 };
	CLEANUP(buffer_free) struct buffer out = { 0 };
	AUTO_VEC kernel_verdicts_vec kernels = { 0 };
	numbered_line_vec lines = { 0 };

	vec_for_each(path, &common->operands)
		TRY(read_input_lines(*path, &common->arena, &lines));
	TRY(session_open(&session, common, &options->selection));
	vec_for_each(target, &session.targets)
		vec_push(&kernels, check_definitions(*target, options->time, &lines));
	TRY(session_finish(&session));

	(common->json ? print_verdicts_json : print_verdicts)(&out, &kernels);
	write_output(&out);
	vec_for_each(kernel, &kernels) {
		vec_for_each(text, &kernel->notes)
			note("%s", *text);
		if (!kernel->is_complete)
			*status = EXIT_INCOMPLETE;
	}
	return NULL;
}

static enum exit_status run_check(int argc, char **argv)
{
	CLEANUP(common_options_free) struct common_options common = { 0 };
	struct check_options options = { .time = AT_RUN_TIME };
	enum exit_status status = EXIT_DONE;

	parse_command(&check_argp, argc, argv, &options, &common);
	if (!common.operands.count)
		usage_error("check needs a file of definitions, or - for standard input");

	enum exit_status failure = report(check_files(&common, &options, &status));
	selection_free(&options.selection);
	return MAX(status, failure);
}

const struct command check_command = { "check",
	                               "tell what the kernel will say to existing definitions",
	                               run_check };
