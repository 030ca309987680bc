/* The back end of `vars`: the variables at each site of a spec, and how each is read. */
#pragma once

#include "plan/plan.h"

struct vars_options {
	bool globals; /* those of the site's unit too */
	bool ranges;
};

enum variable_kind {
	VARIABLE_PARAMETER,
	VARIABLE_LOCAL,
	VARIABLE_GLOBAL,
	VARIABLE_RESULT
};

/* Bytes from `start` up to, but not at, `end`, counted from a symbol. */
struct symbol_range {
	const char *symbol;
	uint32_t start;
	uint32_t end;
};

struct listed_variable {
	struct argument argument;  /* what naming it alone gives */
	struct argument_text text; /* unless that is unavailable */
	const char *declaration;   /* "struct file *file" */
	enum variable_kind kind;
	bool has_readable_parts;         /* no field can hold it, but ->, . or [N] lead somewhere */
	VEC(struct symbol_range) ranges; /* where the compiler gives a local a place or a value */
};

struct site_variables {
	const struct planned_site *site;
	/* Parameters, in order, then locals, then globals by name. */
	VEC(struct listed_variable) variables;
};

struct spec_variables {
	const struct planned_spec *planned;
	VEC(struct site_variables) sites;
	bool has_debug_info; /* at any of them */
};

struct kernel_variables {
	const struct plan *plan;
	VEC(struct spec_variables) specs;
};
typedef VEC(struct kernel_variables) kernel_variables_vec;

/* For a plan of specs without arguments. The result lives as long as the plan. */
struct kernel_variables list_variables(const struct plan *plan, struct vars_options options);
