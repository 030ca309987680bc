/*
 * What follows `if` in a spec, parsed. Its names mean nothing until it is planned for a kernel.
 *
 *     FILTER   = FILTER || FILTER | FILTER && FILTER | !FILTER | (FILTER) | FIELD OP CONSTANT
 *     OP       = == | != | < | <= | > | >= | & | ~
 *     CONSTANT = [-]NUMBER | [-]NAME | A.B.C.D | "TEXT" | 'TEXT'
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"

enum filter_op {
	FILTER_OR,
	FILTER_AND,
	FILTER_NOT,
	/* The rest compare a field with a constant. */
	FILTER_EQUAL,
	FILTER_NOT_EQUAL,
	FILTER_LESS_EQUAL,
	FILTER_LESS,
	FILTER_GREATER_EQUAL,
	FILTER_GREATER,
	FILTER_ANY_BIT,
	FILTER_GLOB,
};

enum constant_kind {
	CONSTANT_NUMBER,
	CONSTANT_NAME,
	CONSTANT_IPV4,
	CONSTANT_STRING
};

struct constant_spec {
	enum constant_kind kind;
	const char *text; /* without its sign or its quotes */
	bool is_negative;
	uint64_t magnitude; /* of a number; or an address, with its first byte the highest */
};

struct filter_spec {
	enum filter_op op;
	const struct filter_spec *left, *right; /* FILTER_NOT has only `left` */
	const char *field;                      /* NULL unless it is a comparison */
	struct constant_spec constant;
};

/* As a spec writes it, which is also how C and the kernel do. */
const char *filter_op_text(enum filter_op op);

/* Parses as much of `*text` as is a filter, into `arena`, and moves `*text` past that. */
MUST_CHECK struct error *filter_parse(const char **text, struct arena *arena,
                                      const struct filter_spec **filter);
