/* dbgidx funcs: the functions that can be probed. */
#include "base/str.h"
#include "cli/commands.h"
#include "cli/lookup.h"

struct options {
	struct selection selection;
	bool with_refused;
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct options *options = state->input;

	(void)value;
	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = &options->selection;
	else if (key == 'a')
		options->with_refused = true;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option option_table[] = {
	{ "all", 'a', NULL, 0, "also list functions on which the kernel refuses every probe", 0 },
	{ 0 },
};

static const struct argp argp = {
	.options = option_table,
	.parser = parse_option,
	.args_doc = "[[MOD:]GLOB...]",
	.doc = "List the functions that can be probed, one name a line.\n\n"
	       "Example:\n"
	       "  dbgidx funcs -k 6.12 'vfs_*'\v"
	       "Functions that are only inlined are listed too, and clones under the name that "
	       "they have in the source. With --json, each has its module.",
	.children = selection_children,
};

static void print_functions(struct lookup *lookup, const listed_function_vec *functions,
                            bool with_refused)
{
	size_t refused = 0;

	vec_for_each(function, functions) {
		if (function->is_refused && !with_refused)
			refused++;
		else
			lookup->format->function(&lookup->out, function);
	}
	if (refused && refused < functions->count)
		lookup_note(lookup, "left out %zu function%s that the kernel refuses; see --all",
		            refused, plural(refused));
	else if (refused)
		lookup_failed(
			lookup, functions->items[0].name,
			error_hint(
				error_new("the kernel refuses a probe on it%s",
		                          refused > 1 ? ", and on every other match" : ""),
				"--all lists such functions, and 'dbgidx probe' gives the reason"));
}

static void look_up(struct lookup *lookup, void *context)
{
	const struct options *options = context;
	listed_function_vec functions = { 0 };

	vec_for_each(glob, lookup->operands) {
		struct error *error =
			list_functions(lookup->target, &lookup->suggester, *glob, &functions);

		if (error)
			lookup_failed(lookup, *glob, error);
	}
	sort_unique_functions(&functions);
	print_functions(lookup, &functions, options->with_refused);
}

static enum exit_status run(int argc, char **argv)
{
	CLEANUP(common_options_free) struct common_options common = { 0 };
	struct options options = { 0 };

	parse_command(&argp, argc, argv, &options, &common);
	CLEANUP(selection_free) struct selection selection = options.selection;
	if (!common.operands.count)
		vec_push_in(&common.arena, &common.operands, "*");
	select_by_operands(&selection, &common);
	return run_lookup(&common, &selection, "functions", look_up, &options);
}

const struct command funcs_command = { "funcs", "list the functions that can be probed", run };
