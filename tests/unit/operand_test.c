/* Reads of random bit ranges give the bits that C would, in both byte orders. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "random.h"
#include "values/operand.h"

enum {
	MEMORY_SIZE = 64,
	OBJECT_ADDRESS = 16,
	ROUNDS = 20000
};

static const struct arch little = { .pointer_size = 8 };
static const struct arch big = { .pointer_size = 8, .big_endian = true };

/* Register 0 points at the memory's start, and register 1 holds whatever a test puts there. */
struct machine {
	const struct arch *arch;
	uint8_t memory[MEMORY_SIZE];
	uint64_t registers[2];
};

static struct machine random_machine(const struct arch *arch)
{
	struct machine machine = { .arch = arch };

	for (size_t i = 0; i < MEMORY_SIZE; i++)
		machine.memory[i] = (uint8_t)random_below(256);
	return machine;
}

static uint64_t load(const struct machine *machine, uint64_t address, unsigned size)
{
	uint64_t value = 0;

	assert_in_range(address, 0, MEMORY_SIZE - size);
	for (unsigned i = 0; i < size; i++)
		value = value << 8 |
		        machine->memory[address + (machine->arch->big_endian ? i : size - 1 - i)];
	return value;
}

/* What the kernel does with a fetch. */
static uint64_t run(const struct machine *machine, const struct read *read)
{
	uint64_t x = read->chain.base == CHAIN_ZERO ? 0 : machine->registers[read->chain.reg];
	unsigned bits = read->bit_size ?: read->size * 8U;

	for (uint32_t i = 0; i < read->chain.load_count; i++)
		x = load(machine, x + (uint64_t)read->chain.loads[i].offset, 8);
	x += (uint64_t)read->chain.last.offset;
	if (read->in_memory)
		x = load(machine, x, read->size);
	return x >> read->bit_offset & UINT64_MAX >> (64 - bits) % 64;
}

/*
 * DWARF 5, 5.7.6: bits are numbered from the object's first byte, starting at the least significant
 * bit of each on a little-endian machine and at the most significant on a big-endian one.
 */
static uint64_t member_value(const struct machine *machine, struct bit_range bits)
{
	bool is_big = machine->arch->big_endian;
	uint64_t value = 0;

	for (uint64_t i = 0; i < bits.size; i++) {
		uint64_t number = bits.offset + (is_big ? i : bits.size - 1 - i);
		uint8_t byte = machine->memory[OBJECT_ADDRESS + number / 8];

		value = value << 1 | (byte >> (is_big ? 7 - number % 8 : number % 8) & 1);
	}
	return value;
}

static uint64_t read_bits(const struct machine *machine, struct operand piece, unsigned size,
                          struct bit_range bits)
{
	struct object object = { machine->arch, { &piece, 1, 1 }, size };
	struct operand selected = operand_select(&object, bits);
	struct read read = { .size = 1 };

	assert_null(selected.unavailable);
	if (operand_is_constant(&selected))
		return (uint64_t)selected.chain.last.offset;
	if (operand_is_whole_integer(&selected)) {
		read.size = (uint8_t)(selected.width / 8);
		operand_to_read(&selected, &read);
	} else {
		assert_true(operand_to_bitfield_read(machine->arch, selected, &read));
	}
	return run(machine, &read);
}

static struct bit_range random_bits(unsigned size)
{
	unsigned count = random_below(2) ? 1 + random_below(size * 8UL) : 8U << random_below(4);

	count = MIN(count, size * 8);
	return (struct bit_range){ random_below(size * 8 - count + 1), count };
}

/* The same object in memory, in a register, as a constant, and as the result of a load. */
static void members_are_read_wherever_the_object_is(void **state)
{
	const struct arch *arch = *state;
	static const struct access object_load = { .offset = OBJECT_ADDRESS };

	for (unsigned round = 0; round < ROUNDS; round++) {
		struct machine machine = random_machine(arch);
		unsigned size = 1U << random_below(4);
		struct bit_range bits = random_bits(size);
		uint64_t whole = load(&machine, OBJECT_ADDRESS, size);
		const struct operand pieces[] = {
			{ .in_memory = true,
			  .chain = { .base = CHAIN_REGISTER, .last = object_load } },
			operand_of_register(CHAIN_REGISTER, 1),
			{ .chain.last.offset = (int64_t)whole, .width = 64 },
			{ .chain = { .base = CHAIN_REGISTER,
			             .load_count = 1,
			             .loads = &object_load },
			  .last_load_size = (uint8_t)size,
			  .width = size * UINT64_C(8) },
		};

		/* The register's upper bits may hold anything. */
		machine.registers[1] = size < 8 ? whole | UINT64_MAX << size * 8 : whole;
		for (size_t i = 0; i < ARRAY_SIZE(pieces); i++)
			assert_int_equal(read_bits(&machine, pieces[i], size, bits),
			                 member_value(&machine, bits));
	}
}

static void a_narrowing_cast_takes_the_low_order_bytes(void **state)
{
	const struct arch *arch = *state;
	const struct operand in_memory = { .in_memory = true,
		                           .chain = { .base = CHAIN_REGISTER,
		                                      .last.offset = OBJECT_ADDRESS } };

	for (unsigned round = 0; round < ROUNDS; round++) {
		struct machine machine = random_machine(arch);
		struct bit_range number = random_bits(8);
		unsigned count = 1 + random_below(number.size);

		assert_int_equal(
			read_bits(&machine, in_memory, 8, low_order_bits(arch, number, count)),
			member_value(&machine, number) & UINT64_MAX >> (64 - count));
	}
}

static void a_chain_has_no_limit_on_its_length(void **state)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	struct operand operand = operand_of_register(CHAIN_REGISTER, 0);

	for (unsigned i = 0; i < 40; i++) {
		struct operand target = operand_follow(*state, operand, i % 2, &arena);
		struct object object = { *state, { &target, 1, 1 }, 0 };

		operand = operand_select(&object, (struct bit_range){ i * UINT64_C(64), 64 });
	}
	assert_int_equal(operand.chain.load_count, 39);
	for (unsigned i = 0; i < operand.chain.load_count; i++) {
		assert_int_equal(operand.chain.loads[i].offset, i * 8);
		assert_int_equal(operand.chain.loads[i].is_user, i % 2);
	}
}

#define IN_BOTH_ORDERS(test)                                             \
	{ #test " (little-endian)", test, NULL, NULL, (void *)&little }, \
	{                                                                \
#test " (big-endian)", test, NULL, NULL, (void *)&big    \
	}

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_BOTH_ORDERS(members_are_read_wherever_the_object_is),
		IN_BOTH_ORDERS(a_narrowing_cast_takes_the_low_order_bytes),
		IN_BOTH_ORDERS(a_chain_has_no_limit_on_its_length),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
