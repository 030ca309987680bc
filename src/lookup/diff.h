/* What changes for a list of specs between two kernels. Offsets that moved are no change. */
#pragma once

#include "plan/plan.h"

enum change_kind {
	CHANGE_ABSENT, /* it works on neither */
	CHANGE_GONE,
	CHANGE_NEW,
	CHANGE_ALTERNATIVE, /* A|B or FILE:LINE finds another function */
	CHANGE_CLONED,
	CHANGE_INLINED,
	CHANGE_OUT_OF_LINE,
	CHANGE_MOVED,
	CHANGE_REFUSED,
	CHANGE_ACCEPTED,
	CHANGE_ARGUMENT_LOST,
	CHANGE_ARGUMENT_NEW,
	CHANGE_RETYPED,
	CHANGE_STATEMENT, /* the line number means another one */
	CHANGE_UNKNOWN,   /* one kernel lacks the DWARF that would tell */
};

/* The stable word for it: "argument-lost". */
const char *change_name(enum change_kind kind);

struct change {
	enum change_kind kind;
	bool is_loss;         /* something that worked does not any more */
	const char *function; /* which of a glob's; else NULL */
	const char *argument; /* or NULL */
	const char *detail;
};
typedef VEC(struct change) change_vec;

struct spec_diff {
	const struct spec *spec;
	const struct planned_spec *after; /* its outline on the new kernel */
	size_t sites_before;              /* that load */
	size_t sites_after;
	change_vec changes;
};
typedef VEC(struct spec_diff) spec_diff_vec;

bool diff_has_loss(const struct spec_diff *diff);
/* Whether the spec fails --strict: on the new kernel, it may miss hits or get extra ones. */
bool diff_fails_strict(const struct spec_diff *diff);

/* One entry for each spec, in order. It is in `arena`. The targets are reset. */
spec_diff_vec diff_specs(struct target *before, struct target *after, const spec_vec *specs,
                         const struct plan_options *options, struct arena *arena);
