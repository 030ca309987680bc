/* dbgidx type: layouts, members and enum constants. */
#include "base/str.h"
#include "cli/commands.h"
#include "cli/session.h"
#include "output/types.h"
#include "query/search_scope.h"

enum {
	OPTION_NAMES = 0x100
};

struct run {
	struct common_options common;
	struct selection selection;
	bool names_only;
	struct session session;
	struct type_results results;
	struct buffer output;
};

static void run_free(struct run *run)
{
	vec_for_each(result, &run->results.all)
		error_free(result->error);
	vec_free(&run->results.all);
	buffer_free(&run->output);
	session_close(&run->session);
	selection_free(&run->selection);
	common_options_free(&run->common);
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct run *run = state->input;

	(void)value;
	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = &run->selection;
	else if (key == OPTION_NAMES)
		run->names_only = true;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option option_table[] = {
	{ "names", OPTION_NAMES, NULL, 0, "list only the names that match GLOB or TYPE.GLOB", 0 },
	{ 0 },
};

static const struct argp argp = {
	.options = option_table,
	.parser = parse_option,
	.args_doc = "[MOD:]NAME[.MEMBER]...",
	.doc = "Show a type's layout, an enum's constants, or one member.\n\n"
	       "Examples:\n"
	       "  dbgidx type -k 6.12 tcp_sock skb_drop_reason\n"
	       "  dbgidx type --all-kernels tcp_sock.bytes_acked\v"
	       "NAME is a tag, with or without struct, union or enum; a typedef; an enum "
	       "constant; or a glob. Each member has its offset and its size. Several kernels "
	       "stand side by side.",
	.children = selection_children,
};

static bool is_keyword(const char *word)
{
	return streq(word, "struct") || streq(word, "union") || streq(word, "enum");
}

/* `struct sock` needs no quotes. */
static void join_keywords(struct common_options *common)
{
	string_vec *operands = &common->operands;
	size_t kept = 0;

	for (size_t i = 0; i < operands->count; i++) {
		const char *word = operands->items[i];

		if (is_keyword(word) && i + 1 < operands->count)
			word = arena_concat(&common->arena, word, " ", operands->items[++i]);
		operands->items[kept++] = word;
	}
	operands->count = kept;
}

static struct error *look_up(struct run *run)
{
	TRY(session_open(&run->session, &run->common, &run->selection));
	run->results.operand_count = run->common.operands.count;
	vec_for_each(target, &run->session.targets) {
		vec_for_each(operand, &run->common.operands) {
			struct type_result *result = vec_push(
				&run->results.all, { .operand = *operand, .target = *target });

			result->error =
				run->names_only
					? list_type_names_matching(*target, *operand,
			                                           &result->names)
					: look_up_types(*target, *operand, &result->answers);
		}
	}
	if (run->common.json)
		format_types_json(&run->output, &run->results);
	else if (run->names_only)
		format_type_names(&run->output, &run->results);
	else if (run->session.several)
		format_types_side_by_side(&run->output, &run->results);
	else
		format_types(&run->output, &run->results);
	return session_finish(&run->session);
}

static enum exit_status run_type(int argc, char **argv)
{
	CLEANUP(run_free) struct run run = { 0 };
	enum exit_status status = EXIT_DONE;

	parse_command(&argp, argc, argv, &run, &run.common);
	if (!run.common.operands.count)
		usage_error("no type given");
	join_keywords(&run.common);
	vec_for_each(operand, &run.common.operands)
		vec_push(&run.selection.prefixes,
		         strpbrk(*operand, " \t") || strstr(*operand, "::")
		                 ? NULL
		                 : module_prefix(*operand, &run.common.arena));

	struct error *error = look_up(&run);
	if (error)
		return report(error);
	write_output(&run.output);
	vec_for_each(result, &run.results.all) {
		error = error_wrap(TAKE(result->error), "%s", result->operand);
		if (run.session.several)
			error = error_wrap(error, "%s", target_release(result->target));
		report_into(&status, error);
	}
	return status;
}

const struct command type_command = { "type", "show a type's layout, or an enum's constants",
	                              run_type };
