/* DWARF expressions to pieces: by example, and against a plain interpreter. */
#include <dwarf.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "base/hash.h"
#include "index/dwarf/expression.h"

static struct arena arena;

static struct location evaluate_bytes(struct bytes expression)
{
	static const struct dwarf_file file;
	struct dwarf dwarf = { .file = &file };
	struct dwarf_unit unit = { .dwarf = &dwarf, .file = &file, .format = { 5, 8, 4 } };
	struct section data = { .name = ".data", .address = 0x1000, .size = 0x100 };
	struct address_map map = address_map_of(&(section_vec){ &data, 1, 1 }, false, &arena);
	struct piece frame = *simple_piece(&arena, BASE_FRAME, 0);
	struct location location;

	evaluate_expression(&(struct expression_context){ &unit, &map, &arena, &frame }, expression,
	                    &location);
	return location;
}

#define EVALUATE(...)                                                    \
	evaluate_bytes((struct bytes){ (const uint8_t[]){ __VA_ARGS__ }, \
	                               sizeof((const uint8_t[]){ __VA_ARGS__ }) })

static void a_chain_of_loads_is_followed_to_its_end(void **state)
{
	const struct piece *piece = EVALUATE(DW_OP_breg14, 24, DW_OP_deref, DW_OP_plus_uconst, 16,
	                                     DW_OP_deref, DW_OP_plus_uconst, 8)
	                                    .pieces;

	(void)state;
	assert_int_equal(piece->base, BASE_REGISTER);
	assert_int_equal(piece->reg, 14);
	assert_true(piece->in_memory);
	assert_int_equal(piece->loads, 2);
	assert_memory_equal(piece->offsets, ((int64_t[]){ 24, 16, 8 }), 3 * sizeof(int64_t));
}

static void addresses_become_places_and_frames(void **state)
{
	const struct piece *global = EVALUATE(DW_OP_addr, 0x10, 0x10, 0, 0, 0, 0, 0, 0).pieces;
	const struct piece *local = EVALUATE(DW_OP_fbreg, 0x68).pieces;

	(void)state;
	assert_int_equal(global->place, place_in(1, 0x10));
	assert_int_equal(local->base, BASE_FRAME);
	assert_int_equal(local->offsets[0], -24);
	assert_int_equal(EVALUATE(DW_OP_addr, 0, 0, 0, 0, 0, 0, 0, 0).pieces->base,
	                 BASE_OPTIMIZED_OUT);
}

static void one_bad_piece_leaves_the_others(void **state)
{
	struct location location =
		EVALUATE(DW_OP_piece, 4, DW_OP_breg0, 0, DW_OP_breg1, 0, DW_OP_mul,
	                 DW_OP_stack_value, DW_OP_piece, 4, DW_OP_reg5, DW_OP_piece, 8);

	(void)state;
	assert_int_equal(location.piece_count, 3);
	assert_int_equal(location.pieces[0].base, BASE_OPTIMIZED_OUT);
	assert_int_equal(location.pieces[1].base, BASE_COMPUTED);
	assert_int_equal(location.pieces[2].reg, 5);
	assert_int_equal(location.pieces[2].size, 8);
}

static void what_has_no_value_says_why(void **state)
{
	(void)state;
	assert_int_equal(EVALUATE(DW_OP_reg3, DW_OP_GNU_uninit).pieces->base, BASE_UNINITIALIZED);
	assert_int_equal(EVALUATE(DW_OP_implicit_pointer, 1, 0, 0, 0, 0).pieces->base,
	                 BASE_IMPLICIT_POINTER);
	assert_int_equal(EVALUATE(DW_OP_entry_value, 1, DW_OP_reg4, DW_OP_stack_value).pieces->base,
	                 BASE_ENTRY_REGISTER);
	assert_int_equal(EVALUATE(DW_OP_plus).pieces->base, BASE_UNKNOWN);
	assert_int_equal(EVALUATE(DW_OP_const4u, 1).pieces->base, BASE_UNKNOWN);
}

/* A machine whose registers and memory hold noise. */
static uint64_t noise(uint64_t address, unsigned size)
{
	return hash_bytes(&address, sizeof(address), 0) >> (64 - 8 * size);
}

static uint64_t binary_result(uint8_t code, uint64_t a, uint64_t b);

static uint64_t value_of(const struct piece *piece)
{
	static const uint8_t codes[OPERATOR_COUNT] = {
		[OPERATOR_ADD] = DW_OP_plus,
		[OPERATOR_SUBTRACT] = DW_OP_minus,
		[OPERATOR_MULTIPLY] = DW_OP_mul,
		[OPERATOR_AND] = DW_OP_and,
		[OPERATOR_SHIFT_LEFT] = DW_OP_shl,
		[OPERATOR_SHIFT_RIGHT] = DW_OP_shr,
		[OPERATOR_XOR] = DW_OP_xor,
		[OPERATOR_LESS] = DW_OP_lt,
		[OPERATOR_SHIFT_RIGHT_SIGNED] = DW_OP_shra,
	};
	const struct computation *computation = piece_computation(piece);
	uint64_t value = (piece->base == BASE_REGISTER ? noise(piece->reg, 8) : 0) +
	                 (uint64_t)piece->offsets[0];

	if (computation)
		value += binary_result(codes[computation->op], value_of(&computation->left),
		                       value_of(&computation->right));
	for (unsigned i = 1; i <= piece->loads; i++)
		value = noise(value, i == piece->loads ? piece->load_size : 8) +
		        (uint64_t)piece->offsets[i];
	return piece->bit_count
	               ? value >> piece->bit_shift & (((uint64_t)1 << piece->bit_count) - 1)
	               : value;
}

struct program {
	uint8_t bytes[64];
	size_t size;
	uint64_t stack[16];
	size_t depth;
};

static uint64_t binary_result(uint8_t code, uint64_t a, uint64_t b)
{
	switch (code) {
	case DW_OP_plus:
		return a + b;
	case DW_OP_minus:
		return a - b;
	case DW_OP_and:
		return a & b;
	case DW_OP_mul:
		return a * b;
	case DW_OP_xor:
		return a ^ b;
	case DW_OP_lt:
		return (int64_t)a < (int64_t)b;
	case DW_OP_gt:
		return (int64_t)a > (int64_t)b;
	case DW_OP_shra:
		return (uint64_t)((int64_t)a >> MIN(b, 63U));
	case DW_OP_shl:
		return b < 64 ? a << b : 0;
	default:
		return b < 64 ? a >> b : 0;
	}
}

/* Appends a random operation, and runs it. */
static void extend(struct program *program, uint64_t random)
{
	static const uint8_t codes[] = { DW_OP_breg3, DW_OP_const1u,    DW_OP_const1s,
		                         DW_OP_deref, DW_OP_deref_size, DW_OP_plus_uconst,
		                         DW_OP_dup,   DW_OP_swap,       DW_OP_plus,
		                         DW_OP_minus, DW_OP_and,        DW_OP_shr,
		                         DW_OP_shl,   DW_OP_mul,        DW_OP_xor,
		                         DW_OP_lt,    DW_OP_gt,         DW_OP_shra };
	static const uint8_t operands[] = { 0, 1, 2, 4, 7, 8, 31, 63 };
	uint8_t code = codes[random % (program->depth == 0   ? 3
	                               : program->depth == 1 ? 7
	                                                     : ARRAY_SIZE(codes))];
	uint8_t operand =
		code == DW_OP_deref_size ? 1 << (random >> 8) % 4 : operands[(random >> 8) % 8];
	uint64_t *end = program->stack + program->depth;

	program->bytes[program->size++] = code;
	if (code == DW_OP_const1s)
		operand = -operand;
	if (code == DW_OP_breg3 || code == DW_OP_const1u || code == DW_OP_const1s ||
	    code == DW_OP_deref_size || code == DW_OP_plus_uconst)
		program->bytes[program->size++] = operand;
	if (code == DW_OP_breg3 || code == DW_OP_const1u || code == DW_OP_const1s) {
		program->stack[program->depth++] =
			(code == DW_OP_breg3 ? noise(3, 8) : 0) + (uint64_t)(int8_t)operand;
	} else if (code == DW_OP_dup) {
		program->stack[program->depth++] = end[-1];
	} else if (code == DW_OP_deref || code == DW_OP_deref_size) {
		end[-1] = noise(end[-1], code == DW_OP_deref ? 8 : operand);
	} else if (code == DW_OP_plus_uconst) {
		end[-1] += operand;
	} else if (code == DW_OP_swap) {
		uint64_t top = end[-1];
		end[-1] = end[-2];
		end[-2] = top;
	} else {
		end[-2] = binary_result(code, end[-2], end[-1]);
		program->depth--;
	}
}

static void a_piece_has_the_value_that_its_expression_has(void **state)
{
	size_t expressed = 0;

	(void)state;
	for (uint64_t seed = 0; seed < 50000; seed++) {
		struct program program = { 0 };

		for (uint64_t step = 0; step <= seed % 9; step++)
			extend(&program, noise(seed * 16 + step, 8));
		program.bytes[program.size++] = DW_OP_stack_value;

		const struct piece *piece =
			evaluate_bytes((struct bytes){ program.bytes, program.size }).pieces;
		if (piece_has_value(piece)) {
			assert_int_equal(value_of(piece), program.stack[program.depth - 1]);
			expressed++;
		}
	}
	assert_true(expressed > 49000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_chain_of_loads_is_followed_to_its_end),
		cmocka_unit_test(addresses_become_places_and_frames),
		cmocka_unit_test(one_bad_piece_leaves_the_others),
		cmocka_unit_test(what_has_no_value_says_why),
		cmocka_unit_test(a_piece_has_the_value_that_its_expression_has),
	};
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	arena_free(&arena);
	return failed;
}
