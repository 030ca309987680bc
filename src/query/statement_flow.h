/* The control flow between the statements of one copy of a function, from the jumps in its code. */
#pragma once

#include "query/site.h"

/* A node of the control flow. At one place, the kinds occur in the order of this enum. */
struct flow_step {
	place_t place;
	enum {
		FLOW_STATEMENT,
		FLOW_BRANCH,
		FLOW_JUMP
	} kind;
	const struct site *statement; /* for FLOW_STATEMENT */
	place_t target;               /* of a branch or jump; NOWHERE if it leaves the function */
};
/* By place. Each but a FLOW_JUMP may be followed by the next. */
typedef VEC(struct flow_step) flow_step_vec;

#define NO_STEP SIZE_MAX

/* A heap vector. There must be a statement, and all must be of one body. */
flow_step_vec statement_flow(const site_vec *statements);

/* The index of the first step at or after a place; NO_STEP for NOWHERE. */
size_t first_step_at(const flow_step_vec *steps, place_t place);
