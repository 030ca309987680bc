/* A C value as a probe can reach it: its type, and where its bits are. */
#pragma once

#include "query/c_type.h"
#include "values/expression.h"
#include "values/operand.h"
#include "values/problem.h"

/* It has a type even where it cannot be read, so that a misspelt member is caught anyway. */
struct value {
	struct c_type type;
	struct object object;  /* that it lies in */
	struct c_type pointee; /* of the last pointer that led to it; no image if none did */
	uint64_t bit_offset;   /* in that object */
	uint32_t bit_size;     /* 0 unless a bitfield */
	bool points_to_user;   /* the pointers in it lead to user memory */
	/* If not 0, the code extends this many low-order bytes to the type's size. */
	uint8_t extended_size;
	bool is_sign_extended;
};

/* A whole variable. */
struct value value_of(struct c_type type, operand_vec pieces);

/* The `count` least significant bits of a value that is a number of `width` bits. */
struct operand value_bits(const struct value *value, uint64_t width, uint64_t count);
/* Unavailable unless the rest of the value follows that byte in memory. */
struct operand value_first_byte(const struct value *value);

/* Moves from a pointer to what it points at, or from an array to its first element. */
void value_enter(struct value *value, struct arena *arena);
void value_take_member(struct value *value, const struct c_member *member);
