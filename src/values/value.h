/* A C value as a probe can reach it, and the steps to the next: ->, ., [N], *, & and casts. */
#pragma once

#include "query/c_type.h"
#include "values/expression.h"
#include "values/operand.h"

/* It has a type even where it cannot be read, so that a misspelt member is caught anyway. */
struct value {
	struct c_type type;
	struct object object; /* that it lies in */
	struct c_type
		pointee;     /* of the last pointer that led to it; its image is NULL if none did */
	uint64_t bit_offset; /* in that object */
	uint32_t bit_size;   /* 0 unless a bitfield */
	bool points_to_user; /* the pointers in it lead to user memory */
	/* If not 0, only this many low-order bytes count: the code extends them to the type's size.
	 */
	uint8_t extended_size;
	bool is_sign_extended;
};

enum problem_kind {
	PROBLEM_UNAVAILABLE, /* the source has it, but a probe cannot read it here */
	/* The rest are the user's errors, unless another site has what was asked for. */
	PROBLEM_NO_VARIABLE,
	PROBLEM_NO_MEMBER,
	PROBLEM_INVALID,
};

/* Why an argument has no value at one site. */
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
struct problem more_telling_error(struct problem first, struct problem second);

/* A whole variable. */
struct value value_of(struct c_type type, operand_vec pieces);

/* The `count` least significant bits of a value that is a number of `width` bits. */
struct operand value_bits(const struct value *value, uint64_t width, uint64_t count);
/* Unavailable unless the rest of the value follows that byte in memory. */
struct operand value_first_byte(const struct value *value);

/* Moves from a pointer to what it points at, or from an array to its first element. */
void value_enter(struct value *value, struct arena *arena);
void value_take_member(struct value *value, const struct c_member *member);
/* Takes the steps of a path that follow its variable. A cast names a type as `scope` sees it. */
struct problem value_walk(struct value *value, const step_vec *path, struct c_type scope,
                          struct arena *arena);
/* offsetof, for a path whose first step stands for an object of this type. */
struct problem member_at_path(struct c_type type, const step_vec *path, struct arena *arena,
                              struct c_member *member);
