/* dbgidx vars: what can be read at each site of a spec. */
#include "base/blanks.h"
#include "base/str.h"
#include "base/string_list.h"
#include "cli/commands.h"
#include "cli/format_option.h"
#include "cli/plan_report.h"
#include "cli/session.h"
#include "cli/site_options.h"
#include "lookup/completion.h"
#include "output/variables.h"
#include "query/btf_functions.h"

enum {
	OPTION_RANGE = 0x100,
	OPTION_EXTERNS,
	OPTION_COMPLETE,
	OPTION_FORMAT
};

struct options {
	struct selection selection;
	struct plan_options plan;
	struct vars_options vars;
	bool all;
	bool completes;
	struct common_options common;
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->selection;
		state->child_inputs[1] = &options->plan;
		return 0;
	case 'a':
		options->all = true;
		return 0;
	case OPTION_RANGE:
		options->vars.ranges = true;
		return 0;
	case OPTION_EXTERNS:
		options->vars.globals = true;
		return 0;
	case OPTION_COMPLETE:
		options->completes = true;
		return 0;
	case OPTION_FORMAT:
		options->plan.backend = format_backend(format_named(value));
		options->common.json |= format_named(value) == FORMAT_JSON;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options =
		(const struct argp_option[]){
			{ "all", 'a', NULL, 0, "list what cannot be read too, with the reason", 0 },
			{ "range", OPTION_RANGE, NULL, 0,
	                  "show over which bytes each local is known", 0 },
			{ "externs", OPTION_EXTERNS, NULL, 0,
	                  "list the globals that the source file can name too", 0 },
			{ "format", OPTION_FORMAT, "FORMAT", 0,
	                  "show what that format of probe can read: kprobe (default), bpftrace or "
	                  "c",
	                  0 },
			{ "complete", OPTION_COMPLETE, NULL, 0,
	                  "list the names that can end a partly typed argument", 0 },
			{ 0 },
		},
	.parser = parse_option,
	.args_doc = "SPEC...",
	.doc = "List the variables that a probe can read at each site of a spec, with their C "
	       "types and where they are.\n\n"
	       "Examples:\n"
	       "  dbgidx vars -k 6.12 vfs_read\n"
	       "  dbgidx vars -k 6.12 --all vfs_read:12\v"
	       "JSON also has the variables that cannot be read.",
	.children = (const struct argp_child[]){ { .argp = &selection_argp },
	                                         { .argp = &site_options_argp },
	                                         { 0 } },
};

static const char *why_nothing_is_listed(const struct planned_spec *planned)
{
	const char *why = planned->sites.count
	                          ? site_btf_prototype(&planned->sites.items[0].site).why_not
	                          : NULL;

	return why ?: "there is no debug info for it, so no variable is known";
}

static enum exit_status report_spec(const struct spec_variables *listed)
{
	const struct planned_spec *planned = listed->planned;
	const struct spec *spec = planned->spec;
	const char *error = planned->error;

	vec_for_each(text, &planned->notes)
		note("%s: %s", spec->text, *text);
	if (!error && !listed->has_debug_info)
		error = why_nothing_is_listed(planned);
	if (!error || spec->is_optional)
		return EXIT_DONE;
	return report(spec_error(planned, spec->text, error));
}

static enum exit_status list_kernels(const struct options *options, const spec_vec *specs)
{
	CLEANUP(session_close) struct session session = { 0 };
	CLEANUP(buffer_free) struct buffer out = { 0 };
	AUTO_VEC kernel_variables_vec kernels = { 0 };
	struct error *error = session_open(&session, &options->common, &options->selection);
	enum exit_status status = EXIT_DONE;

	if (error)
		return report(error);
	vec_for_each(target, &session.targets)
		vec_push(&kernels, list_variables(plan_probes(*target, specs, &options->plan),
		                                  options->vars));
	error = session_finish(&session);
	if (error)
		return report(error);

	vec_for_each(kernel, &kernels) {
		vec_for_each(text, &kernel->plan->notes)
			note("%s", *text);
		vec_for_each(spec, &kernel->specs)
			status |= report_spec(spec);
	}
	if (options->common.json)
		print_variables_json(&out, &kernels, options->vars.ranges);
	else
		print_variables(&out, &kernels,
		                (struct variables_style){ options->all, session.several });
	write_output(&out);
	return status;
}

static struct error *print_completions(const struct options *options)
{
	CLEANUP(session_close) struct session session = { 0 };
	CLEANUP(buffer_free) struct buffer out = { 0 };
	AUTO_VEC string_vec names = { 0 };

	if (options->common.json || options->common.operands.count > 1)
		return error_usage("--complete takes one spec, and prints no JSON");
	TRY(session_open(&session, &options->common, &options->selection));
	vec_for_each(target, &session.targets)
		complete_argument(*target, options->common.operands.items[0], &options->plan,
		                  &names);
	TRY(session_finish(&session));
	sort_unique_strings(&names);
	vec_for_each(name, &names) {
		append_printable(&out, *name);
		buffer_put_u8(&out, '\n');
	}
	write_output(&out);
	return NULL;
}

static enum exit_status list_specs(struct options *options)
{
	struct common_options *common = &options->common;
	enum exit_status status = EXIT_DONE;
	spec_vec specs = { 0 };

	vec_for_each(text, &common->operands) {
		char *typed = arena_strdup(&common->arena, *text);
		struct spec spec;

		normalize_blanks(typed);

		struct error *error = spec_parse(typed, &common->arena, &spec);

		if (!error && spec.arguments.count)
			error = error_hint(error_new("vars takes a place without arguments"),
			                   "'dbgidx probe' shows how an argument is read");
		if (error)
			status = report(error_wrap(error, "%s", *text));
		else
			vec_push_in(&common->arena, &specs, spec);
	}
	vec_for_each(spec, &specs)
		vec_push(&options->selection.prefixes, spec->module);

	enum exit_status listed = specs.count ? list_kernels(options, &specs) : EXIT_DONE;
	return MAX(status, listed);
}

static enum exit_status run(int argc, char **argv)
{
	struct options options = { 0 };
	struct common_options *common = &options.common;

	parse_command(&argp, argc, argv, &options, common);
	if (!common->operands.count)
		usage_error("no spec was given");

	enum exit_status status =
		options.completes ? report(print_completions(&options)) : list_specs(&options);
	selection_free(&options.selection);
	site_options_free(&options.plan);
	common_options_free(common);
	return status;
}

const struct command vars_command = { "vars", "list the variables that a probe can read", run };
