/* The text that `dbgidx probe` prints, put together as the plans come, in whichever format. */
#pragma once

#include "cli/format_option.h"
#include "output/formats.h"

/* Start with { 0 }. */
struct probe_output {
	const struct format_steps *steps;
	struct buffer text;
	string_vec notes;
	struct error *error;
	bool is_unguarded; /* the text could run on another build */
	struct json_stream json;
	struct c_header *header;
};

/* What a format does with plans. It leaves out the steps that it has no use for. */
struct format_steps {
	void (*start)(struct probe_output *output);
	/* Gets the sites as a spec_visitor does. The text is then whole lines, ready to write. */
	void (*add_sites)(struct probe_output *output, const struct planned_spec *planned);
	/* Gets a whole plan. Without this step, plans need not keep their sites. */
	void (*add_kernel)(struct probe_output *output, const struct kernel_plan *kernel);
	/* Gets every kernel's plan, or its outline. */
	void (*end)(struct probe_output *output, const plan_vec *plans);
	bool needs_variants;
};

void probe_output_start(struct probe_output *output, enum format format);
void probe_output_free(struct probe_output *output);
