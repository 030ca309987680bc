/* dbgidx probe: specs to definitions, for one kernel or many. */
#include <unistd.h>

#include "cli/commands.h"
#include "cli/plan_report.h"
#include "cli/probe_options.h"
#include "cli/spec_input.h"
#include "cli/unquoted_words.h"
#include "lookup/diff_statements.h"
#include "output/formats.h"

struct run {
	struct probe_options options;
	struct spec_input input;
	struct session session;
	kernel_plan_vec kernels;
	struct buffer output;
	string_vec format_notes;
	struct unquoted_words unquoted;
	struct error *format_error;
	bool is_unguarded; /* the output could run on another build */
	struct buffer label;
};

static void run_free(struct run *run)
{
	error_free(run->format_error);
	buffer_free(&run->label);
	unquoted_words_free(&run->unquoted);
	buffer_free(&run->output);
	vec_free(&run->kernels);
	session_close(&run->session);
	spec_input_free(&run->input);
	probe_options_free(&run->options);
}

/* In the order of the command line. */
static void read_specs(struct run *run)
{
	const string_vec *operands = &run->options.common.operands;
	size_t next = 0;

	vec_for_each(file, &run->options.files) {
		while (next < file->position)
			add_spec_operand(&run->input, operands->items[next++]);
		add_spec_file(&run->input, file->path);
	}
	while (next < operands->count)
		add_spec_operand(&run->input, operands->items[next++]);
	vec_for_each(spec, &run->input.specs)
		vec_push(&run->options.selection.prefixes, spec->is_optional ? NULL : spec->module);
}

/* Bare lines do not say which kernel they are for, and load on the wrong one with no error. */
static struct error *choose_format(struct run *run)
{
	enum format *format = &run->options.format;

	if (*format == FORMAT_DEFAULT)
		*format = run->session.several && isatty(STDOUT_FILENO) ? FORMAT_MATRIX
		                                                        : FORMAT_KPROBE;
	return check_format(*format, &run->input.specs, &run->options.plan,
	                    run->session.targets.count);
}

static void plan_kernel(struct run *run, struct target *target)
{
	const struct plan_options *options = &run->options.plan;
	struct plan *plan = plan_probes(target, &run->input.specs, options);
	AUTO_VEC VEC(const struct plan *) earlier = { 0 };

	vec_for_each(other, &run->kernels)
		vec_push(&earlier, other->plan);
	note_statement_changes(plan, earlier.items, earlier.count);

	struct kernel_plan *kernel = vec_push(&run->kernels, { .plan = plan });
	if (run->options.format != FORMAT_SCRIPT && run->options.format != FORMAT_C)
		return;

	image_vec shadowed = target_shadowed_modules(target);
	vec_for_each(module, &shadowed)
		vec_push_in(target_arena(target), &kernel->variants,
		            { *module, plan_probes(target_with_module(target, *module),
		                                   &run->input.specs, options) });
}

static void format_plans(struct run *run)
{
	const struct plan *first = run->kernels.items[0].plan;

	switch (run->options.format) {
	case FORMAT_JSON:
		format_json(&run->output, &run->kernels);
		break;
	case FORMAT_SCRIPT:
		format_script(&run->output, &run->kernels);
		break;
	case FORMAT_BOOTCONFIG:
		run->format_error = format_bootconfig(&run->output, first, &run->format_notes);
		break;
	case FORMAT_BPFTRACE:
		run->is_unguarded = !format_bpftrace(&run->output, first, &run->format_notes);
		break;
	case FORMAT_C:
		format_c_header(&run->output, &run->kernels);
		break;
	default:
		format_matrix(&run->output, &run->kernels,
		              isatty(STDOUT_FILENO) && !getenv("NO_COLOR"));
	}
}

static void warn_of_file_lines(struct run *run)
{
	for (size_t i = 0; i < run->input.specs.count; i++) {
		const struct spec *spec = &run->input.specs.items[i];

		if (spec->point != POINT_LINE || spec->functions.count)
			continue;
		run->label.size = 0;
		append_spec_label(&run->label, &run->input, i);
		note("%s: warning: line %u may be another statement on each kernel",
		     buffer_string(&run->label), spec->number);
	}
}

static enum exit_status report_run(struct run *run)
{
	enum exit_status status = report(TAKE(run->format_error));

	if (run->is_unguarded && run->options.strict)
		status = MAX(status, EXIT_INCOMPLETE);
	vec_for_each(text, &run->format_notes)
		note("%s", *text);
	if (run->kernels.count > 1)
		warn_of_file_lines(run);
	vec_for_each(kernel, &run->kernels) {
		enum exit_status own = report_plan(kernel->plan, &run->input,
		                                   run->kernels.count > 1, run->options.strict);
		status = MAX(status, own);
	}
	vec_for_each(text, &run->unquoted.hints)
		note("%s", *text);
	return MAX(status, run->input.status);
}

static void print_definitions(const struct planned_spec *planned, void *context)
{
	struct run *run = context;

	check_next_word(&run->unquoted, &run->input, planned);
	format_kprobe(&run->output, planned);
	session_offer_output(&run->session, &run->output);
}

static struct error *plan_and_format(struct run *run)
{
	TRY(session_open(&run->session, &run->options.common, &run->options.selection));
	TRY(choose_format(run));
	if (run->options.format == FORMAT_KPROBE) {
		vec_push(&run->kernels,
		         { .plan = visit_probes(run->session.targets.items[0], &run->input.specs,
		                                &run->options.plan, print_definitions, run) });
		return session_finish(&run->session);
	}
	vec_for_each(target, &run->session.targets)
		plan_kernel(run, *target);
	format_plans(run);
	vec_for_each(planned, &run->kernels.items[0].plan->specs)
		check_next_word(&run->unquoted, &run->input, planned);
	return session_finish(&run->session);
}

static enum exit_status run_probe(int argc, char **argv)
{
	CLEANUP(run_free) struct run run = { 0 };

	parse_probe_options(argc, argv, &run.options);
	if (run.options.quiet)
		silence_notes();
	if (run.options.delegate)
		return run_delegate(&run.options);
	read_specs(&run);
	if (!run.input.specs.count && run.input.status != EXIT_DONE)
		return run.input.status;

	struct error *error = plan_and_format(&run);
	if (error)
		return report(error);
	write_output(&run.output);
	return report_run(&run);
}

const struct command probe_command = { "probe", "print kprobe definitions", run_probe };
