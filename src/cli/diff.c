/* dbgidx diff: what a kernel upgrade does to a list of specs. */
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/session.h"
#include "cli/site_options.h"
#include "cli/spec_input.h"
#include "output/changes.h"

enum {
	OPTION_STRICT = 0x100
};

struct diff_options {
	struct arena *arena;
	string_vec files;
	string_vec modules;
	struct plan_options plan;
	bool strict;
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct diff_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->plan;
		return 0;
	case 'f':
		vec_push_in(options->arena, &options->files, value);
		return 0;
	case 'm':
		vec_push_in(options->arena, &options->modules, value);
		return 0;
	case OPTION_STRICT:
		options->strict = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp diff_argp = {
	.options =
		(const struct argp_option[]){
			{ "file", 'f', "FILE", 0,
	                  "read specs from FILE, one a line (- is standard input)", 0 },
			{ "module", 'm', "MODULE", 0, "look only in this module of both kernels",
	                  0 },
			{ "strict", OPTION_STRICT, NULL, 0,
	                  "also fail if a spec is incomplete on NEW, or its line is another "
	                  "statement",
	                  0 },
			{ 0 },
		},
	.parser = parse_option,
	.args_doc = "OLD NEW [SPEC...]",
	.doc = "Tell what changes for these specs between the kernels OLD and NEW, each given as "
	       "for -k.\n\n"
	       "Example:\n"
	       "  dbgidx diff 6.1 6.12 -f probes.txt\v"
	       "Each row has four tab-separated fields: lost or changed, the spec, the kind of "
	       "change, and its details. Offsets that merely moved are not listed. The exit "
	       "status is 1 if something that worked is lost.",
	.children = (const struct argp_child[]){ { .argp = &site_options_argp }, { 0 } },
};

static struct error *open_kernel(struct session *session, const struct common_options *common,
                                 const struct diff_options *options, size_t operand)
{
	const char **name = &common->operands.items[operand];
	struct selection selection = { .kernels = { .items = name, .count = 1 },
		                       .modules = options->modules };

	TRY(session_open(session, common, &selection));
	if (session->targets.count > 1)
		return error_hint(
			error_usage("%s selects %zu kernels, and diff takes one on each side",
		                    *name, session->targets.count),
			"'dbgidx list' shows them");
	return NULL;
}

/* A spec that works on neither kernel is not a change, but may be misspelt. */
static void note_absent_specs(const spec_diff_vec *diffs)
{
	vec_for_each(diff, diffs)
		vec_for_each(change, &diff->changes)
			if (change->kind == CHANGE_ABSENT && !diff->spec->is_optional &&
			    !diff->spec->syntax_error)
				note("%s: %s", diff->spec->text, change->detail);
}

/* The rows show only what changed, so these say why a spec fails that is incomplete on both. */
static void note_incomplete_spec(const struct spec_diff *diff, struct target *target)
{
	const struct planned_spec *planned = diff->after;

	if (planned->error && diff->spec->is_optional)
		note("%s: %s: %s", target_release(target), diff->spec->text, planned->error);
	vec_for_each(text, &planned->notes)
		note("%s: %s: %s", target_release(target), diff->spec->text, *text);
}

static struct error *compare_kernels(struct common_options *common,
                                     const struct diff_options *options, const spec_vec *specs,
                                     enum exit_status *status)
{
	CLEANUP(session_close) struct session before = { 0 };
	CLEANUP(session_close) struct session after = { 0 };
	CLEANUP(buffer_free) struct buffer out = { 0 };

	TRY(open_kernel(&before, common, options, 0));
	TRY(open_kernel(&after, common, options, 1));
	return_freed_memory();

	spec_diff_vec diffs = diff_specs(before.targets.items[0], after.targets.items[0], specs,
	                                 &options->plan, &common->arena);
	TRY(session_finish(&before));
	TRY(session_finish(&after));
	if (common->json) {
		print_changes_json(&out, before.targets.items[0], after.targets.items[0], &diffs);
	} else {
		print_changes(&out, &diffs);
		note_absent_specs(&diffs);
	}
	write_output(&out);
	vec_for_each(diff, &diffs) {
		const struct spec *spec = diff->spec;
		if (spec->point == POINT_LINE && !spec->functions.count)
			note("%s: warning: line %u may be another statement on each kernel",
			     spec->text, spec->number);
		if (diff_has_loss(diff))
			*status = EXIT_INCOMPLETE;
		if (options->strict && diff_fails_strict(diff)) {
			note_incomplete_spec(diff, after.targets.items[0]);
			*status = EXIT_INCOMPLETE;
		}
	}
	return NULL;
}

static enum exit_status run_diff(int argc, char **argv)
{
	CLEANUP(common_options_free) struct common_options common = { 0 };
	struct diff_options options = { .arena = &common.arena, .plan.without_hints = true };
	CLEANUP(spec_input_free) struct spec_input input = { 0 };

	parse_command(&diff_argp, argc, argv, &options, &common);
	if (common.operands.count < 2)
		usage_error("diff needs two kernels");
	if (common.operands.count == 2 && !options.files.count)
		usage_error("diff needs specs, or -f FILE");

	for (size_t i = 2; i < common.operands.count; i++)
		add_spec_operand(&input, common.operands.items[i]);
	vec_for_each(path, &options.files)
		add_spec_file(&input, *path);

	enum exit_status failure =
		report(compare_kernels(&common, &options, &input.specs, &input.status));
	site_options_free(&options.plan);
	return MAX(input.status, failure);
}

const struct command diff_command = { "diff",
	                              "tell what changes for some specs between two kernels",
	                              run_diff };
