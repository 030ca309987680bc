/*
 * One argument of a spec, parsed:
 *
 *     ARGUMENT = [NAME=](PATH | $params | $vars | RAW)[:TYPE][@user]
 *     PATH     = (CHOICE | $retval) { ->CHOICE | .CHOICE | [N] }
 *     CHOICE   = (NAME | "(" PATH ")") { "|" (NAME | "(" PATH ")") }
 */
#pragma once

#include "plan/argument.h"

enum {
	MAX_PATH_STEPS = 32,
	MAX_PATHS = 64 /* that the alternatives of one argument multiply to */
};

enum step_kind {
	STEP_VARIABLE, /* the first of every path; RESULT_NAME is the function's result */
	STEP_ARROW,
	STEP_DOT,
	STEP_INDEX,
};

#define RESULT_NAME "$retval"

struct step {
	enum step_kind kind;
	const char *name;
	int64_t index;
};
typedef VEC(struct step) step_vec;
typedef VEC(step_vec) path_vec;

enum cast_kind {
	CAST_NONE,
	CAST_NUMBER,   /* u, s or x, with or without a size */
	CAST_STRING,   /* string and ustring */
	CAST_BITFIELD, /* bWIDTH@OFFSET/SIZE */
	CAST_CHAR,
	CAST_ADDRESS, /* symbol, symstr, %pd and %pD: ways to print a pointer */
};

struct cast {
	enum cast_kind kind;
	const char *text; /* without the array's length */
	unsigned bits;    /* 0 keeps the value's own size */
	unsigned count;   /* of an array's elements; 0 if it is not one */
};

enum argument_kind {
	ARGUMENT_PATH,
	ARGUMENT_PARAMS,
	ARGUMENT_VARS,
	ARGUMENT_RAW, /* the kernel's own syntax */
};

struct argument_spec {
	const char *text;
	const char *name; /* NULL unless it was given */
	enum argument_kind kind;
	path_vec paths; /* every combination of alternatives, the preferred one first */
	struct cast cast;
	bool is_user; /* pointers lead to user memory */
	/* ARGUMENT_RAW only. */
	const char *raw_fetch;
	const char *raw_type; /* or NULL */
};

/* The first `count` steps, as they were written. */
const char *path_text(const step_vec *path, size_t count, struct arena *arena);
