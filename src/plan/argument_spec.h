/*
 * One argument of a spec, parsed:
 *
 *     [NAME=](EXPRESSION | $params | $vars | RAW)[:TYPE][@user]
 */
#pragma once

#include <string.h>

#include "values/expression.h"

enum argument_kind {
	ARGUMENT_EXPRESSION,
	ARGUMENT_PARAMS,
	ARGUMENT_VARS,
	ARGUMENT_RAW,      /* the kernel's own fetch syntax, which is passed on as it was written */
	ARGUMENT_DURATION, /* what %latency adds; no text parses to it */
};

struct argument_spec {
	const char *text;
	const char *name; /* NULL unless it was given */
	enum argument_kind kind;
	struct expression expression; /* of $params and $vars, only the cast */
	/* ARGUMENT_RAW only. */
	const char *raw_fetch;
	const char *raw_type; /* or NULL */
};
typedef VEC(const struct argument_spec *) argument_spec_vec;

/* Whether it stands for any number of variables. */
static inline bool argument_expands(const struct argument_spec *spec)
{
	return spec->kind == ARGUMENT_PARAMS || spec->kind == ARGUMENT_VARS;
}

/* Where a spec probes both the entry and the return, whether it is read at the return. */
static inline bool argument_needs_return(const struct argument_spec *spec)
{
	return strstr(spec->text, RETVAL_NAME);
}

/* Parses one word after the place, into `arena`. */
MUST_CHECK struct error *argument_parse(const char *text, struct arena *arena,
                                        const struct argument_spec **argument);
