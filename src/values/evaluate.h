/* Evaluates one expression at one probe, to the read that records it. */
#pragma once

#include "values/names.h"

/* What it gives lives in the context's arena. */
struct evaluation {
	struct problem problem;
	struct c_type type;    /* its image is NULL if the expression has no known type */
	struct read read;      /* unless there is a problem */
	struct c_type pointee; /* see struct value; for a string or an array too */
	bool is_result;        /* it is all of $retval */
};

struct evaluation evaluate_argument(const struct names *names, const struct expression *expression);
struct evaluation evaluate_value(const struct probe_context *context, struct value value,
                                 struct cast cast);
