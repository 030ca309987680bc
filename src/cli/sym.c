/* dbgidx sym: where a symbol lives. */
#include "cli/commands.h"
#include "cli/lookup.h"

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	(void)value;
	if (key != ARGP_KEY_INIT)
		return ARGP_ERR_UNKNOWN;
	state->child_inputs[0] = state->input;
	return 0;
}

static const struct argp argp = {
	.parser = parse_option,
	.args_doc = "[MOD:]NAME...",
	.doc = "Show where a symbol lives: its module, file, section, range, aliases and "
	       "clones.\n\n"
	       "Example:\n"
	       "  dbgidx sym -k 6.12 finish_task_switch 'dm_mod:dev_*'\v"
	       "NAME may be a glob. A function is also found through its clones, and if it is "
	       "only inlined. A range is of link-time addresses in the kernel, and of offsets in "
	       "the section in a module.",
	.children = selection_children,
};

static void look_up(struct lookup *lookup, void *context)
{
	(void)context;
	lookup->suggester.with_data = true;
	vec_for_each(name, lookup->operands) {
		symbol_info_vec found;
		struct error *error =
			find_symbol_info(lookup->target, &lookup->suggester, *name, &found);

		if (error)
			lookup_failed(lookup, *name, error);
		vec_for_each(info, &found)
			lookup->format->symbol(&lookup->out, *name, info);
	}
}

static enum exit_status run(int argc, char **argv)
{
	CLEANUP(common_options_free) struct common_options common = { 0 };
	CLEANUP(selection_free) struct selection selection = { 0 };

	parse_command(&argp, argc, argv, &selection, &common);
	if (!common.operands.count)
		usage_error("sym needs a name");
	select_by_operands(&selection, &common);
	return run_lookup(&common, &selection, "symbols", look_up, NULL);
}

const struct command sym_command = { "sym", "show where a symbol lives", run };
