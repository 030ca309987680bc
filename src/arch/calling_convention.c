#include "arch/calling_convention.h"

int abi_argument_index(const struct calling_convention *convention, unsigned reg)
{
	for (size_t i = 0; i < convention->argument_register_count; i++)
		if (convention->argument_registers[i] == reg)
			return (int)i;
	return -1;
}

struct abi_location abi_take_registers(struct abi_call *call, const uint16_t *registers,
                                       size_t words)
{
	struct abi_location location = { .piece_count = words };

	for (size_t i = 0; i < words; i++)
		location.pieces[i].reg = registers[call->registers++];
	return location;
}

struct abi_location abi_take_stack(struct abi_call *call, uint64_t bytes)
{
	struct abi_piece slots = { .on_stack = true, .offset = call->stack_bytes };

	call->stack_bytes += (int64_t)bytes;
	return (struct abi_location){ .piece_count = 1, .pieces = { slots } };
}

struct abi_location abi_take_words(struct abi_call *call, const uint16_t *registers,
                                   size_t register_count, size_t words)
{
	size_t in_registers = MIN(words, register_count - call->registers);
	struct abi_location location = abi_take_registers(call, registers, in_registers);

	if (words > in_registers)
		location.pieces[location.piece_count++] =
			abi_take_stack(call, (words - in_registers) * 8).pieces[0];
	return location;
}
