/*
 * The formats of `probe`, for plans that were made with the tracefs back end unless they name
 * another. Each appends to a buffer. All may read the plans' targets.
 */
#pragma once

#include "output/json.h"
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

/* One spec's lines for kprobe_events. */
void format_kprobe(struct buffer *out, const struct planned_spec *planned);

/*
 * The formats for several kernels take one at a time, in the session's order, and keep nothing of
 * its plan. Every plan is of the same specs. Add them before session_finish: that reads the cache.
 */

struct json_stream json_plans_start(struct buffer *out);
void json_plans_add(struct json_stream *stream, const struct plan *plan);
void json_plans_end(struct json_stream *stream);

/* One guarded shell script for all the kernels. */
void script_start(struct buffer *out);
void script_add(struct buffer *out, const struct kernel_plan *kernel);
void script_end(struct buffer *out);

/* For plans of libbpf_backend. */
struct c_header *c_header_start(void);
void c_header_add(struct c_header *header, const struct kernel_plan *kernel);
/* Frees the header. */
void c_header_end(struct c_header *header, struct buffer *out);

/* For people: a row for each spec, and a column for each kernel. The plans need no sites. */
void format_matrix(struct buffer *out, const plan_vec *plans, bool colour);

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
