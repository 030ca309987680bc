/* Why an expression has no value at a site. Reasons are static, or in the caller's arena. */
#pragma once

#include "query/c_type.h"

enum problem_kind {
	PROBLEM_UNAVAILABLE, /* the source has it, but a probe cannot read it here */
	/* The rest are the user's errors, unless another site has what was asked for. */
	PROBLEM_NO_VARIABLE,
	PROBLEM_NO_MEMBER,
	PROBLEM_INVALID,
};

struct problem {
	const char *reason; /* NULL: there is no problem */
	enum problem_kind kind;
	struct c_type parent; /* for PROBLEM_NO_MEMBER: the type that lacks it */
	const char *member;   /* and its name, which is the expression's own string */
};

#define NO_PROBLEM ((struct problem){ 0 })

static inline struct problem unavailable(const char *reason)
{
	return (struct problem){ .reason = reason };
}

static inline struct problem invalid(const char *reason)
{
	return (struct problem){ .reason = reason, .kind = PROBLEM_INVALID };
}

static inline bool is_user_error(struct problem problem)
{
	return problem.kind != PROBLEM_UNAVAILABLE;
}

/* Of two user errors, the one to report: the first, unless only the second found its variable. */
static inline struct problem more_telling_error(struct problem first, struct problem second)
{
	bool is_closer = first.kind == PROBLEM_NO_VARIABLE && second.kind != PROBLEM_NO_VARIABLE;

	return !first.reason || is_closer ? second : first;
}
