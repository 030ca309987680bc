/* dbgidx lines: the source lines that can be probed. */
#include "cli/commands.h"
#include "cli/lookup.h"

struct options {
	struct selection selection;
	struct sources sources;
	struct arena *arena;
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct options *options = state->input;

	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = &options->selection;
	else if (key == 's' && !*value)
		usage_error("--source needs a folder");
	else if (key == 's')
		vec_push_in(options->arena, &options->sources.folders, value);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option option_table[] = {
	{ "source", 's', "DIR", 0, "show the text, from this source tree; may be repeated", 0 },
	{ 0 },
};

static const struct argp argp = {
	.options = option_table,
	.parser = parse_option,
	.args_doc =
		"[MOD:]FUNC[@SRC][:RLINE[+COUNT|-RLINE2]]...\n[MOD:]SRC[:LINE[+COUNT|-LINE2]]...",
	.doc = "Show which lines of a function or a file can be probed.\n\n"
	       "Example:\n"
	       "  dbgidx lines -k 6.12 -s ~/linux vfs_read\v"
	       "A line that has a number can be given to 'dbgidx probe', as FUNC:NUMBER or "
	       "SRC:NUMBER. In a function, numbers count from its first line, which is 0. "
	       "Without -s, only the numbers are shown.",
	.children = selection_children,
};

static void show(struct lookup *lookup, const char *operand, struct line_listing *listing,
                 const struct sources *sources)
{
	struct error *error =
		sources->folders.count
			? line_listing_read_source(listing, sources, target_arena(lookup->target))
			: NULL;

	lookup->format->lines(&lookup->out, operand, listing);

	string_vec notes = describe_refused_lines(listing, target_arena(lookup->target));
	vec_for_each(text, &notes)
		lookup_note(lookup, "%s: %s", operand, *text);
	if (error)
		lookup_failed(lookup, operand, error);
}

static void look_up(struct lookup *lookup, void *context)
{
	const struct options *options = context;

	vec_for_each(text, lookup->operands) {
		struct line_range range;
		line_listing_vec listings = { 0 };
		struct error *error = line_range_parse(*text, options->arena, &range)
		                              ?: list_lines(lookup->target, &range, &listings);

		if (error)
			lookup_failed(lookup, *text, error);
		vec_for_each(listing, &listings)
			show(lookup, *text, listing, &options->sources);
	}
}

static enum exit_status run(int argc, char **argv)
{
	CLEANUP(common_options_free) struct common_options common = { 0 };
	struct options options = { .arena = &common.arena };

	parse_command(&argp, argc, argv, &options, &common);
	CLEANUP(selection_free) struct selection selection = options.selection;
	if (!common.operands.count)
		usage_error("lines needs a function or a source file");
	vec_for_each(text, &common.operands) {
		struct line_range range = { 0 };

		/* look_up reports a syntax error, among that kernel's results. */
		error_free(line_range_parse(*text, &common.arena, &range));
		vec_push(&selection.prefixes, range.module);
	}
	return run_lookup(&common, &selection, "listings", look_up, &options);
}

const struct command lines_command = { "lines", "show the source lines that can be probed", run };
