/* dbgidx callers and dbgidx callees: the direct calls, tail calls and inlined copies. */
#include "output/calls.h"
#include "cli/commands.h"
#include "cli/lookup.h"

enum {
	OPTION_NO_INLINES = 0x1200,
	OPTION_WITHIN
};

struct options {
	struct selection selection;
	struct call_options calls;
	call_lister *list;
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct options *options = state->input;

	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = &options->selection;
	else if (key == OPTION_NO_INLINES)
		options->calls.no_inlines = true;
	else if (key == OPTION_WITHIN)
		options->calls.within = value;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp callers_argp = {
	.options =
		(const struct argp_option[]){
			{ "no-inlines", OPTION_NO_INLINES, NULL, 0, "leave out inlined copies", 0 },
			{ "within", OPTION_WITHIN, "FUNC", 0, "only the calls in FUNC, a glob", 0 },
			{ 0 } },
	.parser = parse_option,
	.args_doc = "[MOD:]FUNC[@SRC]...",
	.doc = "List the direct calls, tail calls and inlined copies of a function.\n\n"
	       "Example:\n"
	       "  dbgidx callers -k 6.12 vfs_read\v"
	       "Calls from modules count, and calls through a pointer are not seen. The spec "
	       "FUNC%call probes these places.",
	.children = selection_children,
};

static const struct argp callees_argp = {
	.options = (const struct argp_option[]){ { "no-inlines", OPTION_NO_INLINES, NULL, 0,
	                                           "leave out inlined copies", 0 },
	                                         { "within", OPTION_WITHIN, "FUNC", 0,
	                                           "only the copies inlined into FUNC, a glob", 0 },
	                                         { 0 } },
	.parser = parse_option,
	.args_doc = "[MOD:]FUNC[@SRC]...",
	.doc = "List the direct calls and tail calls that a function makes, and what is inlined "
	       "into it.\n\n"
	       "Example:\n"
	       "  dbgidx callees -k 6.12 vfs_read\v"
	       "A call that comes from inlined code ends with the name of that function.",
	.children = selection_children,
};

static void look_up(struct lookup *lookup, void *context)
{
	const struct options *options = context;

	vec_for_each(operand, lookup->operands) {
		struct call_listing listing = { 0 };
		struct error *error = options->list(lookup->target, &lookup->suggester, *operand,
		                                    options->calls, &listing);

		if (error) {
			lookup_failed(lookup, *operand, error);
			continue;
		}
		if (lookup->format == &lookup_json_format)
			put_calls(&lookup->out, *operand, &listing.calls);
		else
			print_calls(&lookup->out, &listing.calls);
		vec_for_each(text, &listing.notes)
			lookup_note(lookup, "%s: %s", *operand, *text);
	}
}

static enum exit_status run(int argc, char **argv, const struct argp *argp, const char *name,
                            call_lister *list)
{
	CLEANUP(common_options_free) struct common_options common = { 0 };
	struct options options = { .list = list };

	parse_command(argp, argc, argv, &options, &common);
	CLEANUP(selection_free) struct selection selection = options.selection;
	if (!common.operands.count)
		usage_error("%s needs a function", name);
	select_by_operands(&selection, &common);
	return run_lookup(&common, &selection, "calls", look_up, &options);
}

static enum exit_status run_callers(int argc, char **argv)
{
	return run(argc, argv, &callers_argp, "callers", list_callers);
}

static enum exit_status run_callees(int argc, char **argv)
{
	return run(argc, argv, &callees_argp, "callees", list_callees);
}

const struct command callers_command = { "callers", "list the calls of a function", run_callers };
const struct command callees_command = { "callees", "list the calls that a function makes",
	                                 run_callees };
