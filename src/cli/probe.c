/* dbgidx probe: specs to definitions, for one kernel or many. */
#include <unistd.h>

#include "cli/commands.h"
#include "cli/plan_report.h"
#include "cli/probe_options.h"
#include "cli/spec_input.h"
#include "cli/unquoted_words.h"
#include "lookup/diff_statements.h"
#include "output/formats.h"
#include "plan/outline.h"
#include "plan/probed_functions.h"

struct run {
	struct probe_options options;
	struct spec_input input;
	struct session session;
	plan_vec plans; /* one for each kernel so far; most are outlines */
	struct json_stream json;
	struct c_header *header;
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
	vec_free(&run->plans);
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

static bool has_line_spec(const spec_vec *specs)
{
	vec_for_each(spec, specs)
		if (spec->point == POINT_LINE)
			return true;
	return false;
}

static void visit_spec(const struct planned_spec *planned, void *context)
{
	struct run *run = context;

	if (!run->plans.count)
		check_next_word(&run->unquoted, &run->input, planned);
	if (run->options.format != FORMAT_KPROBE)
		return;
	format_kprobe(&run->output, planned);
	session_offer_output(&run->session, &run->output);
}

static struct kernel_plan plan_kernel(struct run *run, struct target *target)
{
	const struct plan_options *options = &run->options.plan;
	const spec_vec *specs = &run->input.specs;
	enum format format = run->options.format;

	/* These two need no site once they have seen it, but to compare lines between kernels. */
	if (format == FORMAT_KPROBE || (format == FORMAT_MATRIX && !has_line_spec(specs)))
		return (struct kernel_plan){ .plan = visit_probes(target, specs, options,
			                                          visit_spec, run) };

	struct plan *plan = plan_probes(target, specs, options);
	struct kernel_plan kernel = { .plan = plan };
	vec_for_each(planned, &plan->specs)
		visit_spec(planned, run);
	note_statement_changes(plan, run->plans.items, run->plans.count);
	if (format != FORMAT_SCRIPT && format != FORMAT_C)
		return kernel;

	image_vec shadowed = target_shadowed_modules(target);
	vec_for_each(module, &shadowed)
		vec_push_in(target_arena(target), &kernel.variants,
		            { *module,
		              plan_probes(target_with_module(target, *module), specs, options) });
	return kernel;
}

static void start_output(struct run *run)
{
	if (run->options.format == FORMAT_JSON)
		run->json = json_plans_start(&run->output);
	else if (run->options.format == FORMAT_SCRIPT)
		script_start(&run->output);
	else if (run->options.format == FORMAT_C)
		run->header = c_header_start();
}

static void add_to_output(struct run *run, const struct kernel_plan *kernel)
{
	if (run->options.format == FORMAT_JSON)
		json_plans_add(&run->json, kernel->plan);
	else if (run->options.format == FORMAT_SCRIPT)
		script_add(&run->output, kernel);
	else if (run->options.format == FORMAT_C)
		c_header_add(run->header, kernel);
	else if (run->options.format == FORMAT_BOOTCONFIG)
		run->format_error =
			format_bootconfig(&run->output, kernel->plan, &run->format_notes);
	else if (run->options.format == FORMAT_BPFTRACE)
		run->is_unguarded =
			!format_bpftrace(&run->output, kernel->plan, &run->format_notes);
}

static void end_output(struct run *run)
{
	if (run->options.format == FORMAT_JSON)
		json_plans_end(&run->json);
	else if (run->options.format == FORMAT_SCRIPT)
		script_end(&run->output);
	else if (run->options.format == FORMAT_C)
		c_header_end(TAKE(run->header), &run->output);
	else if (run->options.format == FORMAT_MATRIX)
		format_matrix(&run->output, &run->plans,
		              isatty(STDOUT_FILENO) && !getenv("NO_COLOR"));
}

/* Of many kernels, one is in memory at a time, and any whose lines the others are compared with. */
static void add_kernel(struct run *run, struct target *target)
{
	bool is_one_of_many = run->session.targets.count > 1;

	if (is_one_of_many)
		target_reset(target);

	struct kernel_plan kernel = plan_kernel(run, target);
	add_to_output(run, &kernel);
	if (is_one_of_many &&
	    !is_first_with_a_line(kernel.plan, run->plans.items, run->plans.count)) {
		kernel.plan = plan_outline(kernel.plan, &run->input.specs, &run->input.arena);
		target_reset(target);
	}
	vec_push(&run->plans, kernel.plan);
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
	if (run->plans.count > 1)
		warn_of_file_lines(run);
	vec_for_each(plan, &run->plans) {
		enum exit_status own =
			report_plan(*plan, &run->input, run->plans.count > 1, run->options.strict);
		status = MAX(status, own);
	}
	vec_for_each(text, &run->unquoted.hints)
		note("%s", *text);
	return MAX(status, run->input.status);
}

static struct error *plan_and_format(struct run *run)
{
	start_output(run);
	vec_for_each(target, &run->session.targets)
		add_kernel(run, *target);
	end_output(run);
	return session_finish(&run->session);
}

static void forget_answers(struct run *run)
{
	error_free(TAKE(run->format_error));
	unquoted_words_free(&run->unquoted);
	run->unquoted = (struct unquoted_words){ 0 };
	run->format_notes = (string_vec){ 0 };
	run->output.size = run->plans.count = 0;
}

static struct error *answer(struct run *run)
{
	list_probed_functions(&run->input.specs, &run->options.selection.only_functions);
	TRY(session_open(&run->session, &run->options.common, &run->options.selection));
	TRY(choose_format(run));

	struct error *error = plan_and_format(run);
	if (!session_needs_all_units(&run->session))
		return error;
	error_free(error);
	forget_answers(run);
	TRY(session_index_all_units(&run->session));
	return plan_and_format(run);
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

	struct error *error = answer(&run);
	if (error)
		return report(error);
	write_output(&run.output);
	return report_run(&run);
}

const struct command probe_command = { "probe", "print kprobe definitions", run_probe };
