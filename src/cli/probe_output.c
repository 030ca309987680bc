#include "cli/probe_output.h"

#include <unistd.h>

static void add_lines(struct probe_output *output, const struct planned_spec *planned)
{
	format_kprobe(&output->text, planned);
}

static void start_json(struct probe_output *output)
{
	output->json = json_plans_start(&output->text);
}

static void add_json(struct probe_output *output, const struct kernel_plan *kernel)
{
	json_plans_add(&output->json, kernel->plan);
}

static void end_json(struct probe_output *output, __attribute__((unused)) const plan_vec *plans)
{
	json_plans_end(&output->json);
}

static void start_script(struct probe_output *output)
{
	script_start(&output->text);
}

static void add_script(struct probe_output *output, const struct kernel_plan *kernel)
{
	script_add(&output->text, kernel);
}

static void end_script(struct probe_output *output, __attribute__((unused)) const plan_vec *plans)
{
	script_end(&output->text);
}

static void add_bootconfig(struct probe_output *output, const struct kernel_plan *kernel)
{
	output->error = format_bootconfig(&output->text, kernel->plan, &output->notes);
}

static void end_matrix(struct probe_output *output, const plan_vec *plans)
{
	format_matrix(&output->text, plans, isatty(STDOUT_FILENO) && !getenv("NO_COLOR"));
}

static void add_bpftrace(struct probe_output *output, const struct kernel_plan *kernel)
{
	output->is_unguarded = !format_bpftrace(&output->text, kernel->plan, &output->notes);
}

static void start_c(struct probe_output *output)
{
	output->header = c_header_start();
}

static void add_c(struct probe_output *output, const struct kernel_plan *kernel)
{
	c_header_add(output->header, kernel);
}

static void end_c(struct probe_output *output, __attribute__((unused)) const plan_vec *plans)
{
	c_header_end(TAKE(output->header), &output->text);
}

static const struct format_steps steps[FORMAT_COUNT] = {
	[FORMAT_KPROBE] = { .add_sites = add_lines },
	[FORMAT_JSON] = { start_json, .add_kernel = add_json, .end = end_json },
	[FORMAT_SCRIPT] = { start_script, .add_kernel = add_script, .end = end_script,
	                    .needs_variants = true },
	[FORMAT_BOOTCONFIG] = { .add_kernel = add_bootconfig },
	[FORMAT_MATRIX] = { .end = end_matrix },
	[FORMAT_BPFTRACE] = { .add_kernel = add_bpftrace },
	[FORMAT_C] = { start_c, .add_kernel = add_c, .end = end_c, .needs_variants = true },
};

void probe_output_start(struct probe_output *output, enum format format)
{
	output->steps = &steps[format];
	if (output->steps->start)
		output->steps->start(output);
}

void probe_output_free(struct probe_output *output)
{
	error_free(output->error);
	buffer_free(&output->text);
}
