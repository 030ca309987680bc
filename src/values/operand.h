/* Where the bits of a variable are, in either byte order, and how to select one member's. */
#pragma once

#include "values/read.h"

/* DWARF gives a per-CPU variable's offset as if it were an address. */
#define FIXED_ADDRESS "it is at a fixed address, or in per-CPU memory"

/* A variable, or one piece of a variable that the compiler keeps in several places. */
struct operand {
	const char *unavailable; /* why there is nothing to read; then only `size` counts */
	uint32_t size;           /* bytes of the variable that it stands for; 0 for all */
	bool in_memory;          /* the chain gives the address of the bits, not the bits */
	uint8_t last_load_size;  /* bytes, if the chain's last load is of less than a pointer */
	struct pointer_chain chain;
	/*
	 * The value is `width` bits, zero-extended, after the first `shift`. In memory those count
	 * as DW_AT_data_bit_offset does, and a width of 0 is no limit. Otherwise they count from
	 * the least significant bit.
	 */
	uint64_t shift;
	uint64_t width;
};
typedef VEC(struct operand) operand_vec;

/* A whole variable, or what a pointer points at. */
struct object {
	const struct arch *arch;
	operand_vec pieces; /* in the order of its bytes */
	uint64_t size;      /* bytes; needed only on a big-endian architecture */
};

/* Bits of an object, counted as DW_AT_data_bit_offset counts. */
struct bit_range {
	uint64_t offset;
	uint64_t size;
};

static inline struct operand operand_unavailable(const char *why)
{
	return (struct operand){ .unavailable = why };
}

/* All the bits of a register. */
static inline struct operand operand_of_register(enum chain_base base, uint16_t reg)
{
	return (struct operand){ .chain = { .base = base, .reg = reg }, .width = 64 };
}

static inline bool operand_is_constant(const struct operand *operand)
{
	return chain_is_constant(&operand->chain) && !operand->in_memory;
}

static inline operand_vec one_operand(struct operand operand, struct arena *arena)
{
	return (operand_vec){ arena_copy(arena, &operand, sizeof(operand)), 1, 1 };
}

/* The `count` least significant bits of the number in `number`. */
struct bit_range low_order_bits(const struct arch *arch, struct bit_range number, uint64_t count);

/*
 * Some bits of an object. The result's `width` is less than their number where the upper ones are
 * known to be zero. A constant comes out evaluated, with no shift, and whatever can be read
 * straight from memory comes out `in_memory`.
 */
struct operand operand_select(const struct object *object, struct bit_range bits);
/* The memory that a selected pointer points at. */
struct operand operand_follow(const struct arch *arch, struct operand pointer, bool is_user,
                              struct arena *arena);

/* The pointer to an operand that starts on a byte in memory: C's `&`. */
struct operand operand_address(struct operand operand);

/* All that an operand which is not in memory holds, as an unsigned number. */
struct read operand_to_number(const struct arch *arch, struct operand operand);

/* Whether a selected operand is all of an integer of 1, 2, 4 or 8 bytes. */
bool operand_is_whole_integer(const struct operand *operand);
/* Sets the chain and `in_memory` of a read that starts at a selected operand's first byte. */
void operand_to_read(const struct operand *operand, struct read *read);
/*
 * The same for a read of the smallest integer, of at least `read->size` bytes, that holds all of
 * the operand's bits. It also sets the size and the bits. False if no integer holds them.
 */
bool operand_to_bitfield_read(const struct arch *arch, struct operand operand, struct read *read);
