/* A C value as a probe can reach it, and the steps from one to the next: ->, . and [N]. */
#pragma once

#include "query/c_type.h"
#include "values/argument_spec.h"
#include "values/operand.h"

/* It has a type even where it cannot be read, so that a mistyped member is caught anyway. */
struct value {
	struct c_type type;
	operand_vec parts;   /* of the object that it lies in */
	uint64_t bit_offset; /* in that object */
	uint32_t bit_size;   /* 0 unless a bitfield */
	bool points_to_user; /* the pointers in it lead to user memory */
};

/* Why an argument gives nothing at one site. */
struct problem {
	const char *reason; /* NULL: there is no problem */
	/* The source has no such thing, as opposed to its being out of a probe's reach. */
	bool is_mistake;
	bool lacks_variable;
	bool lacks_member;
	struct c_type parent; /* that lacks the member */
};

static inline struct problem gap(const char *reason)
{
	return (struct problem){ .reason = reason };
}

static inline struct problem mistake(const char *reason)
{
	return (struct problem){ .reason = reason, .is_mistake = true };
}

static inline operand_vec one_part(struct operand operand, struct arena *arena)
{
	return (operand_vec){ arena_copy(arena, &operand, sizeof(operand)), 1, 1 };
}

/* The first `bits` bits of it. */
static inline struct operand value_bits(const struct value *value, uint64_t bits)
{
	return operand_select(&value->parts, value->bit_offset, bits);
}

/* Moves from a pointer to what it points at, or from an array to its first element. */
void value_enter(struct value *value, struct arena *arena);
void value_take_member(struct value *value, const struct c_member *member);

/* Takes the steps of a path that follow its variable. */
struct problem value_walk(struct value *value, const step_vec *path, struct arena *arena);
