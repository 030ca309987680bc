/*
 * For diff.c: all that a comparison needs of one kernel's plan. It is a small part of that, and
 * outlasts target_reset, so that the two kernels are never in memory together.
 */
#pragma once

#include "lookup/diff_statements.h"
#include "plan/plan.h"

struct argument_summary {
	const char *name;
	const char *unavailable; /* the reason, or NULL */
	const char *type;        /* of its field; NULL if the kernel chooses it */
	const char *c_type;      /* or NULL */
};
typedef VEC(struct argument_summary) argument_summary_vec;

/* The symbol that holds some sites. */
struct holder {
	const char *symbol;
	const char *image; /* its name */
	bool has_dwarf;
};

struct site_summary {
	const char *function; /* by which sites are grouped: "sys_NAME" for a system call */
	const struct holder *holder;
	const argument_summary_vec *arguments;
	enum refusal refusal;
	bool is_inlined;
	bool is_global_body; /* and accepted */
};
typedef VEC(struct site_summary) site_summary_vec;

/* One spec on one kernel. */
struct spec_summary {
	struct target *target;
	const struct spec *spec;            /* as this kernel understands it */
	const struct planned_spec *outline; /* see plan/outline.h */

	/* The rest is about the spec less any arguments that make it fail. */
	site_summary_vec sites;
	const char *error;
	const char *argument_error; /* if just one did */
	struct probed_line line;
};

/* One for each spec, in `arena`. It resets the target. */
const struct spec_summary *summarize_specs(struct target *target, const spec_vec *specs,
                                           const struct plan_options *options, struct arena *arena);

/* The sites of one spec, planned alone. In `arena`. */
site_summary_vec summarize_sites(struct target *target, struct spec spec,
                                 const struct plan_options *options, struct arena *arena);

/* The spec without its arguments, and without the filter and actions that may name them. */
struct spec without_arguments(struct spec spec);
