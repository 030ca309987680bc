/*
 * The C expression in an argument, and the type that it is cast to:
 *
 *     PATH   = (CHOICE | $retval) { ->CHOICE | .CHOICE | [N] }
 *     CHOICE = (NAME | "(" PATH ")") { "|" (NAME | "(" PATH ")") }
 *
 * What is parsed lives in the arena.
 */
#pragma once

#include "base/error.h"
#include "values/read.h"

enum {
	MAX_PATH_STEPS = 32,
	MAX_PATHS = 64, /* that the alternatives of one argument multiply to */
	MAX_CAST_ELEMENTS = 64,
};

enum step_kind {
	STEP_VARIABLE, /* the first of every path; RETVAL_NAME is the function's result */
	STEP_ARROW,
	STEP_DOT,
	STEP_INDEX,
};

#define RETVAL_NAME "$retval"

struct step {
	enum step_kind kind;
	const char *name;
	int64_t index;
};
typedef VEC(struct step) step_vec;
typedef VEC(step_vec) path_vec;

/* The :TYPE of an argument. { 0 } is none. */
struct cast {
	const char *text; /* as it was written, without the array's length */
	enum read_format format;
	uint8_t size;       /* bytes; 0 keeps the value's own size */
	uint8_t bit_offset; /* these two are for bWIDTH@OFFSET/SIZE */
	uint8_t bit_size;
	uint32_t count; /* of an array's elements; 0 if it is not one */
};

struct expression {
	path_vec paths; /* every combination of its alternatives, the preferred one first */
	struct cast cast;
	bool is_user; /* @user: its pointers lead to user memory */
};

/* u, s or x, with or without a size. */
static inline bool cast_is_number(struct cast cast)
{
	return !cast.bit_size && (cast.format == READ_UNSIGNED || cast.format == READ_SIGNED ||
	                          cast.format == READ_HEX);
}

static inline bool cast_is_string(struct cast cast)
{
	return cast.format == READ_STRING || cast.format == READ_USTRING;
}

MUST_CHECK struct error *paths_parse(const char *text, struct arena *arena, path_vec *paths);
MUST_CHECK struct error *cast_parse(const char *text, struct arena *arena, struct cast *cast);

/* The first `count` steps, as they were written. */
const char *path_string(const step_vec *path, size_t count, struct arena *arena);
