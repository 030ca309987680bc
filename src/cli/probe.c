/* dbgidx probe: specs to definitions, for one kernel or many. */
#include <unistd.h>

#include "base/memory.h"
#include "cli/commands.h"
#include "cli/plan_report.h"
#include "cli/probe_options.h"
#include "cli/probe_output.h"
#include "cli/spec_input.h"
#include "cli/unquoted_words.h"
#include "lookup/diff_statements.h"
#include "plan/outline.h"
#include "plan/probed_functions.h"

struct run {
	struct probe_options options;
	struct spec_input input;
	struct session session;
	plan_vec plans;                  /* one for each kernel so far; of many, outlines */
	struct probed_line *first_lines; /* for note_statement_changes; NULL with one kernel */
	struct probe_output output;
	struct unquoted_words unquoted;
};

static void run_free(struct run *run)
{
	unquoted_words_free(&run->unquoted);
	probe_output_free(&run->output);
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
	select_by_specs(&run->options.selection, &run->input);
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

static void visit_spec(const struct planned_spec *planned, size_t index, void *context)
{
	struct run *run = context;

	if (!run->plans.count)
		check_next_word(&run->unquoted, &run->input, planned);
	if (run->first_lines && !run->first_lines[index].target &&
	    planned->spec->point == POINT_LINE && planned->printed_count)
		run->first_lines[index] = probed_line_of(planned, &run->input.arena);
	if (run->output.steps->add_sites) {
		run->output.steps->add_sites(&run->output, planned);
		session_offer_output(&run->session, &run->output.text);
	}
}

static struct plan *plan_specs(struct run *run, struct target *target)
{
	if (!run->output.steps->add_kernel)
		return visit_probes(target, &run->input.specs, &run->options.plan, visit_spec, run);

	struct plan *plan = plan_probes(target, &run->input.specs, &run->options.plan);
	for (size_t i = 0; i < plan->specs.count; i++)
		visit_spec(&plan->specs.items[i], i, run);
	return plan;
}

static void plan_variants(struct run *run, struct target *target, struct kernel_plan *kernel)
{
	image_vec shadowed = target_shadowed_modules(target);

	vec_for_each(module, &shadowed)
		vec_push_in(target_arena(target), &kernel->variants,
		            { *module, plan_probes(target_with_module(target, *module),
		                                   &run->input.specs, &run->options.plan) });
}

static const struct plan *add_kernel(struct run *run, struct target *target)
{
	const struct format_steps *steps = run->output.steps;
	struct plan *plan = plan_specs(run, target);
	struct kernel_plan kernel = { .plan = plan };

	if (run->first_lines)
		note_statement_changes(plan, run->first_lines);
	if (steps->needs_variants)
		plan_variants(run, target, &kernel);
	if (steps->add_kernel)
		steps->add_kernel(&run->output, &kernel);
	return plan;
}

/* One is in memory at a time. */
static void add_many_kernels(struct run *run)
{
	struct arena *arena = &run->input.arena;

	run->first_lines = arena_array(arena, struct probed_line, run->input.specs.count);
	vec_for_each(target, &run->session.targets) {
		target_reset(*target);
		vec_push(&run->plans,
		         plan_outline(add_kernel(run, *target), &run->input.specs, arena));
		target_reset(*target);
	}
}

static void warn_of_file_lines(struct run *run)
{
	CLEANUP(buffer_free) struct buffer label = { 0 };

	for (size_t i = 0; i < run->input.specs.count; i++) {
		const struct spec *spec = &run->input.specs.items[i];

		if (spec->point != POINT_LINE || spec->functions.count)
			continue;
		label.size = 0;
		append_spec_label(&label, &run->input, i);
		note("%s: warning: line %u may be another statement on each kernel",
		     buffer_string(&label), spec->number);
	}
}

static enum exit_status report_run(struct run *run)
{
	enum exit_status status = report(TAKE(run->output.error));

	if (run->output.is_unguarded && run->options.strict)
		status = MAX(status, EXIT_INCOMPLETE);
	vec_for_each(text, &run->output.notes)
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
	probe_output_start(&run->output, run->options.format);
	if (run->session.targets.count > 1)
		add_many_kernels(run);
	else
		vec_push(&run->plans, add_kernel(run, run->session.targets.items[0]));
	if (run->output.steps->end)
		run->output.steps->end(&run->output, &run->plans);
	return session_finish(&run->session);
}

static void forget_answers(struct run *run)
{
	probe_output_free(&run->output);
	run->output = (struct probe_output){ 0 };
	unquoted_words_free(&run->unquoted);
	run->unquoted = (struct unquoted_words){ 0 };
	run->plans.count = 0;
}

static struct error *answer(struct run *run)
{
	list_probed_functions(&run->input.specs, &run->options.selection.only_functions);
	TRY(session_open(&run->session, &run->options.common, &run->options.selection));
	TRY(choose_format(run));
	return_freed_memory();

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
	write_output(&run.output.text);
	return report_run(&run);
}

const struct command probe_command = { "probe", "print kprobe definitions", run_probe };
