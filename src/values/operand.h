/*
 * What the kernel's fetch syntax can compute: a start, then loads and constant offsets.
 *
 *     x = start + offsets[0]
 *     x = *(pointer *)x + offsets[i]      for i = 1 .. loads
 */
#pragma once

#include "facts/variable.h"

enum operand_start {
	START_ZERO,
	START_FETCH,  /* `text` is a fetch: "%di", "$retval", "$arg2" */
	START_SYMBOL, /* `text` names a symbol, whose address only serves to load from */
};

struct operand {
	const char *unavailable; /* why there is nothing to read; then only `size` counts */
	uint32_t size;           /* bytes of the variable that it stands for; 0 for all */
	enum operand_start start;
	const char *text;
	bool in_memory; /* x is the address of the bits, not the bits */
	uint8_t loads;
	uint32_t user_accesses; /* bit i: the address that offsets[i] ends is a user-space one */
	/* The value is `width` bits from bit `shift`, zero-extended. In memory, 0 is no limit. */
	uint64_t shift;
	uint64_t width;
	int64_t offsets[MAX_LOADS + 1];
};
typedef VEC(struct operand) operand_vec;

static inline struct operand operand_missing(const char *why)
{
	return (struct operand){ .unavailable = why };
}

/* All of a register, or of another word that the kernel can fetch by name. */
static inline struct operand operand_named(const char *fetch)
{
	return (struct operand){ .start = START_FETCH, .text = fetch, .width = 64 };
}

static inline bool operand_is_constant(const struct operand *operand)
{
	return operand->start == START_ZERO && !operand->loads && !operand->in_memory;
}

/* Adds to x, wrapping as addresses do. */
void operand_add(struct operand *operand, int64_t bytes);

/*
 * `bits` bits of a variable that is made of `parts`, from `bit_offset` on. The result's `width` is
 * less than `bits` where the upper ones are known to be zero. A constant comes out evaluated, with
 * no shift; and whatever can be read straight from memory comes out `in_memory`.
 */
struct operand operand_select(const operand_vec *parts, uint64_t bit_offset, uint64_t bits);

/* The memory that a selected pointer points at. */
struct operand operand_follow(struct operand pointer, bool is_user);

/* The fetch that reads a selected operand's word, or NULL with a reason in `why`. */
const char *operand_fetch(const struct operand *operand, struct arena *arena, const char **why);
