/*
 * The C expression in an argument:
 *
 *     PATH    = "*" PATH | "&" PATH | "(" TYPE "*"... ")" PATH
 *             | CHOICE { ->CHOICE | .CHOICE | [INDEX] }
 *     CHOICE  = OPERAND { "|" OPERAND }
 *     OPERAND = NAME | "(" PATH ")"
 *     INDEX   = a number, an enum constant, or a PATH without alternatives
 *
 * The first OPERAND of a path may also be one of these:
 *
 *     $retval    this_cpu(PATH)    container_of(PATH, TYPE, MEMBER)
 *     "(" TAG [, MEMBER] ")" OPERAND
 *
 * What is parsed lives in the arena.
 */
#pragma once

#include "query/type_name.h"
#include "values/cast.h"

enum {
	MAX_PATH_STEPS = 32,
	MAX_PATHS = 64, /* that the alternatives of one argument multiply to */
};

enum step_kind {
	STEP_VARIABLE, /* the first of every path; RETVAL_NAME is the function's result */
	STEP_ARROW,
	STEP_DOT,
	STEP_INDEX,
	STEP_DEREFERENCE,
	STEP_ADDRESS,
	STEP_CAST,         /* to `type`, a pointer */
	STEP_CONTAINER_OF, /* from a pointer to `member` to one to `type` */
	STEP_MEMBER_CAST,  /* the same in the kernel's spelling, which takes any pointer */
	STEP_THIS_CPU,     /* from a __percpu pointer to one to this CPU's copy */
};

#define RETVAL_NAME "$retval"

typedef struct step_vec step_vec;

struct step {
	enum step_kind kind;
	const char *name; /* of a variable or a member; else NULL */
	int64_t index;
	const step_vec *index_path; /* a variable's or an enum constant's, for the index; or NULL */
	const struct read *index_read; /* that variable at one probe: see values/evaluate.c */
	struct type_name type;
	bool needs_struct;      /* the cast was written without its `*` */
	const step_vec *member; /* steps of STEP_DOT and STEP_INDEX, from `type` */
};

/* In the order in which they are taken. */
struct step_vec {
	struct step *items;
	size_t count;
	size_t capacity;
};
typedef VEC(step_vec) path_vec;

struct expression {
	path_vec paths; /* every combination of its alternatives, the preferred one first */
	struct cast cast;
	bool is_user; /* @user: its pointers lead to user memory */
};

MUST_CHECK struct error *paths_parse(const char *text, struct arena *arena, path_vec *paths);

/* The first `count` steps, as an expression that parses back to them. */
const char *path_string(const step_vec *path, size_t count, struct arena *arena);
