/* The formats of `probe`. Each appends to a buffer. All may read the plans' targets. */
#pragma once

#include "plan/plan.h"

/* The same specs and options, planned with another build of one module in the winner's place. */
struct module_variant {
	struct image *module;    /* one of target_shadowed_modules(target) */
	const struct plan *plan; /* plan_probes(target_with_module(target, module), ...) */
};

struct kernel_plan {
	const struct plan *plan;
	/* One for each shadowed module. Only the script needs them: leave it empty otherwise. */
	VEC(struct module_variant) variants;
};
/* In the session's order. Every plan is of the same specs. */
typedef VEC(struct kernel_plan) kernel_plan_vec;

/* "ok", "partial", "refused" or "missing". */
const char *spec_status_name(enum spec_status status);

void format_json(struct buffer *out, const kernel_plan_vec *kernels);

/* For people: a row for each spec, and a column for each kernel. */
void format_matrix(struct buffer *out, const kernel_plan_vec *kernels, bool colour);

/*
 * One guarded shell script for all the kernels. `time` is the plans'. Call it before
 * session_finish, as it looks symbols up. An error is about a line that was left out for
 * its text: the script is still whole.
 */
MUST_CHECK struct error *format_script(struct buffer *out, const kernel_plan_vec *kernels,
                                       enum probe_time time);

/*
 * For one kernel, planned AT_BOOT_TIME. Appends to `notes`, in the target's arena, what was left
 * out. Past the kernel's limits it is an error, and nothing is appended to `out`.
 */
MUST_CHECK struct error *format_bootconfig(struct buffer *out, const struct plan *plan,
                                           string_vec *notes);
