/* How an architecture's C ABI passes arguments and results. Registers have their DWARF numbers. */
#pragma once

#include "base/macros.h"

/* What the ABI needs to know of a C type. */
struct abi_type {
	uint64_t size;
	bool is_aggregate; /* a struct or a union */
	/* It holds only aligned integers and pointers, so no rule for floats or vectors applies. */
	bool is_plain;
};

/* A register or a run of stack slots that holds a value, or a piece of one. */
struct abi_piece {
	bool on_stack;
	uint16_t reg;
	int64_t offset; /* of the piece's first byte, from the first stack argument's slot */
};

enum {
	MAX_ABI_PIECES = 9 /* every argument register, and the stack */
};

struct abi_location {
	bool by_reference;  /* the one piece holds the value's address */
	size_t piece_count; /* 0: nothing holds it. Of several, each register holds a word */
	struct abi_piece pieces[MAX_ABI_PIECES];
};

/* What the earlier arguments of a call have taken. { 0 } is the start of a call. */
struct abi_call {
	size_t registers;
	int64_t stack_bytes;
};

struct calling_convention {
	uint16_t stack_pointer;
	uint16_t frame_pointer;
	unsigned entry_cfa_offset; /* the canonical frame address, from the entry's stack pointer */
	/* The first stack argument, from that address. Below it, the callee may store anything. */
	unsigned stack_arguments_offset;
	unsigned return_address_size;       /* the bytes that a call pushes, and its return pops */
	uint16_t result_register;           /* the one that $retval reads */
	bool may_negate_retval;             /* $retval is not always that register's value */
	const uint16_t *argument_registers; /* in the order of $arg1, $arg2, ... */
	size_t argument_register_count;
	bool passes_empty_structs; /* else one takes neither a register nor a slot */

	/*
	 * Takes the register of a hidden result pointer, if the result needs one. False if that is
	 * not known. NULL if no result moves the arguments.
	 */
	bool (*reserve_result_pointer)(struct abi_call *call, struct abi_type result);
	/* Where the call's next argument is at the entry. Its type is plain. */
	struct abi_location (*next_argument)(struct abi_call *call, struct abi_type type);
	/* Where a result is at the return. False if that is not known. */
	bool (*result)(struct abi_type type, struct abi_location *location);
};

/* From 0; -1 if the register carries no argument. */
int abi_argument_index(const struct calling_convention *convention, unsigned reg);

/* For an architecture's hooks: words in the next of `registers`. */
struct abi_location abi_take_registers(struct abi_call *call, const uint16_t *registers,
                                       size_t words);
/* For an architecture's hooks: the next `bytes` of the stack. */
struct abi_location abi_take_stack(struct abi_call *call, uint64_t bytes);
/* For an architecture's hooks: 8-byte words in the registers that are left, then on the stack. */
struct abi_location abi_take_words(struct abi_call *call, const uint16_t *registers,
                                   size_t register_count, size_t words);
