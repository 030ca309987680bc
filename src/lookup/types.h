/*
 * The back end of `dbgidx type`. An operand is one of these, after an optional MOD:
 *
 *     [struct|union|enum] NAME            a tag, else a typedef, else an enum constant
 *     [struct|union] NAME.MEMBER[N]...    one member
 *     [struct|union|enum] GLOB            each type of the kernel, or of the chosen modules
 */
#pragma once

#include "lookup/layout.h"

enum answer_kind {
	ANSWER_TYPE,
	ANSWER_TYPEDEF,
	ANSWER_MEMBER,
	ANSWER_CONSTANT,
};

struct type_answer {
	enum answer_kind kind;
	const char *name;     /* "tcp_sock", "tcp_sock.bytes_acked" */
	struct layout layout; /* of a typedef, what it stands for; of a constant, its enum */
	struct enumerator constant;
	struct c_type origin; /* the definition that the name led to */
	bool has_namesakes;   /* the name has other answers, which differ */
};
typedef VEC(struct type_answer) type_answer_vec;

/* The results live as long as the target. */
MUST_CHECK struct error *look_up_types(struct target *target, const char *operand,
                                       type_answer_vec *answers);

/*
 * The names of the types that match a glob; or, after a dot, of the members, each with what comes
 * before it. Sorted.
 */
MUST_CHECK struct error *list_type_names_matching(struct target *target, const char *operand,
                                                  string_vec *names);

/* As --json has it: "struct", "union", "enum", "typedef", "member" or "enumerator". */
const char *answer_kind_name(const struct type_answer *answer);
