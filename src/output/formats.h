/*
 * The formats of `probe`, for plans that were made with the tracefs back end unless they name
 * another. Each appends to a buffer. All may read the plans' targets.
 */
#pragma once

#include "plan/plan.h"

/* The same specs and options, planned with another build of one module in the winner's place. */
struct module_variant {
	struct image *module;    /* one of target_shadowed_modules(target) */
	const struct plan *plan; /* plan_probes(target_with_module(target, module), ...) */
};

struct kernel_plan {
	const struct plan *plan;
	/* One for each shadowed module. Only the script and the C header need them. */
	VEC(struct module_variant) variants;
};
/* In the session's order. Every plan is of the same specs. */
typedef VEC(struct kernel_plan) kernel_plan_vec;

/* "ok", "partial", "refused" or "missing". */
const char *spec_status_name(enum spec_status status);

/* One spec's lines for kprobe_events. */
void format_kprobe(struct buffer *out, const struct planned_spec *planned);

void format_json(struct buffer *out, const kernel_plan_vec *kernels);

/* For people: a row for each spec, and a column for each kernel. */
void format_matrix(struct buffer *out, const kernel_plan_vec *kernels, bool colour);

/* One guarded shell script for all the kernels. Call it before session_finish: it reads the cache.
 */
void format_script(struct buffer *out, const kernel_plan_vec *kernels);

/*
 * For one kernel, planned AT_BOOT_TIME. Appends to `notes`, in the target's arena, what was left
 * out. Past the kernel's limits it is an error, and nothing is appended to `out`.
 */
MUST_CHECK struct error *format_bootconfig(struct buffer *out, const struct plan *plan,
                                           string_vec *notes);

/*
 * For a plan of bpftrace_backend. Appends to `notes`, in the target's arena, what the program needs
 * to run. False if it cannot check every build-id that it depends on.
 */
bool format_bpftrace(struct buffer *out, const struct plan *plan, string_vec *notes);

/* For plans of libbpf_backend. */
void format_c_header(struct buffer *out, const kernel_plan_vec *kernels);
