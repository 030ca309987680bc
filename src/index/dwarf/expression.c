#include "index/dwarf/expression.h"

#include <dwarf.h>

#include "base/str.h"
#include "dwarf/die.h"
#include "dwarf/operation.h"

enum {
	STACK_SIZE = 8
};

/* A value on the stack: a struct piece that holds its own offsets. */
struct term {
	struct piece piece;
	int64_t offsets[MAX_LOADS + 1];
};

struct machine {
	const struct expression_context *context;
	struct term stack[STACK_SIZE];
	size_t depth;
	bool is_value;         /* the top is the variable, not its address */
	enum value_base fault; /* why the current piece has no value; else 0 */
	struct piece pieces[MAX_PIECES];
	size_t piece_count;
};

static const int64_t no_offset;

static void set_fault(struct machine *machine, enum value_base why)
{
	if (!machine->fault)
		machine->fault = why;
}

static void push(struct machine *machine, enum value_base base, uint64_t reg, uint64_t offset)
{
	if (machine->depth == STACK_SIZE || reg > UINT16_MAX) {
		set_fault(machine, BASE_COMPUTED);
		return;
	}

	struct term *term = &machine->stack[machine->depth++];
	term->piece = (struct piece){ .base = base, .reg = (uint16_t)reg };
	term->offsets[0] = (int64_t)offset;
}

/* The term `below` places under the top; NULL, and a fault, if there is none. */
static struct term *peek(struct machine *machine, size_t below)
{
	if (!machine->fault && below < machine->depth)
		return &machine->stack[machine->depth - 1 - below];
	set_fault(machine, BASE_UNKNOWN);
	return NULL;
}

static bool is_constant(const struct term *term)
{
	return term->piece.base == BASE_CONSTANT && !term->piece.loads;
}

/* Whether it is a whole word, as an address must be. */
static bool is_word(const struct machine *machine, const struct term *term)
{
	return !term->piece.bit_count &&
	       (!term->piece.loads ||
	        term->piece.load_size == machine->context->unit->format.address_size);
}

static bool add(struct term *term, uint64_t number)
{
	int64_t *last = &term->offsets[term->piece.loads];

	*last = (int64_t)((uint64_t)*last + number);
	return !term->piece.bit_count;
}

static bool keep_bits(struct term *term, uint64_t shift, unsigned count)
{
	unsigned had = term->piece.bit_count ?: 64;

	if (shift >= had)
		return false;
	term->piece.bit_shift += (uint8_t)shift;
	term->piece.bit_count = (uint8_t)(MIN(count, had - shift) % 64);
	return true;
}

static bool fold(uint8_t code, uint64_t a, uint64_t b, struct term *result)
{
	switch (code) {
	case DW_OP_and:
		a &= b;
		break;
	case DW_OP_or:
		a |= b;
		break;
	case DW_OP_xor:
		a ^= b;
		break;
	case DW_OP_mul:
		a *= b;
		break;
	case DW_OP_shl:
		a = b < 64 ? a << b : 0;
		break;
	case DW_OP_shr:
		a = b < 64 ? a >> b : 0;
		break;
	default:
		return false;
	}
	result->offsets[0] = (int64_t)a;
	return true;
}

/* Applies an operation with a constant right operand. False if a term cannot express the result. */
static bool apply(uint8_t code, struct term *left, uint64_t right)
{
	if (code == DW_OP_plus || code == DW_OP_minus)
		return add(left, code == DW_OP_plus ? right : -right);
	if (is_constant(left))
		return fold(code, (uint64_t)left->offsets[0], right, left);
	if (code == DW_OP_shr)
		return keep_bits(left, right, 64);
	if (code == DW_OP_and && right && (right & (right + 1)) == 0)
		return keep_bits(left, 0, (unsigned)__builtin_popcountll(right));
	return false;
}

static void swap_terms(struct term *a, struct term *b)
{
	struct term kept = *a;

	*a = *b;
	*b = kept;
}

static void run_binary(struct machine *machine, uint8_t code)
{
	struct term *left = peek(machine, 1), *right = peek(machine, 0);

	if (!left || !right)
		return;
	if (!is_constant(right) && (code == DW_OP_plus || code == DW_OP_and))
		swap_terms(left, right);
	if (!is_constant(right) || !apply(code, left, (uint64_t)right->offsets[0]))
		set_fault(machine, BASE_COMPUTED);
	machine->depth--;
}

static void add_to_top(struct machine *machine, uint64_t number)
{
	struct term *top = peek(machine, 0);

	if (top && !add(top, number))
		set_fault(machine, BASE_COMPUTED);
}

static void load(struct machine *machine, uint64_t size)
{
	struct term *top = peek(machine, 0);

	if (!top)
		return;
	if (!is_word(machine, top) || top->piece.loads == MAX_LOADS || size == 0 || size > 8 ||
	    (size & (size - 1))) {
		set_fault(machine, BASE_COMPUTED);
		return;
	}
	top->offsets[++top->piece.loads] = 0;
	top->piece.load_size = (uint8_t)size;
}

static void pick(struct machine *machine, size_t below)
{
	const struct term *picked = peek(machine, below);

	push(machine, BASE_CONSTANT, 0, 0);
	if (picked && !machine->fault)
		machine->stack[machine->depth - 1] = *picked;
}

static void push_address(struct machine *machine, uint64_t address)
{
	place_t place = place_of_address(machine->context->data, address);

	if (place == NOWHERE)
		set_fault(machine, BASE_OPTIMIZED_OUT);
	push(machine, BASE_PLACE, 0, 0);
	if (!machine->fault)
		machine->stack[machine->depth - 1].piece.place = place;
}

static void push_frame_base(struct machine *machine, uint64_t offset)
{
	const struct piece *base = machine->context->frame_base;

	if (!base || base->loads || base->bit_count ||
	    (base->base != BASE_FRAME && base->base != BASE_REGISTER))
		set_fault(machine, BASE_UNKNOWN);
	else
		push(machine, base->base, base->reg, (uint64_t)base->offsets[0] + offset);
}

static struct reader reader_for(const struct machine *machine, struct bytes bytes)
{
	return dwarf_reader_at(machine->context->unit->file, bytes, 0);
}

static void push_entry_value(struct machine *machine, struct bytes expression)
{
	struct reader in = reader_for(machine, expression);
	struct operation inner;

	if (read_operation(&in, machine->context->unit->format, &inner) &&
	    inner.code == DW_OP_regx && !reader_left(&in))
		push(machine, BASE_ENTRY_REGISTER, inner.first, 0);
	else
		set_fault(machine, BASE_COMPUTED);
}

static void push_implicit_value(struct machine *machine, struct bytes value)
{
	struct reader in = reader_for(machine, value);

	push(machine, BASE_CONSTANT, 0, read_fixed(&in, value.size));
	machine->is_value = true;
	if (in.failed)
		set_fault(machine, BASE_COMPUTED);
}

/* The width of an unsigned type of at most a word, given by its offset in the unit; else 0. */
static unsigned unsigned_bits(struct dwarf_unit *unit, uint64_t offset)
{
	struct die type;

	if (!offset || offset >= unit->bytes.size || !die_at(unit, unit->start + offset, &type) ||
	    die_number(&type, AT_ENCODING) != DW_ATE_unsigned)
		return 0;

	/* A width that is not whole bytes appears only in the name that clang generates. */
	static const char prefix[] = "DW_ATE_unsigned_";
	const char *name = die_string(&type, AT_NAME) ?: "";
	uint64_t size = die_number(&type, AT_BYTE_SIZE);
	uint64_t bits =
		starts_with(name, prefix) ? strtoull(name + strlen(prefix), NULL, 10) : size * 8;
	return size <= 8 && bits <= 64 ? (unsigned)bits : 0;
}

/* clang spells truncation and zero extension as conversions between unsigned types. */
static void convert(struct machine *machine, uint64_t type)
{
	struct term *top = peek(machine, 0);
	unsigned bits = unsigned_bits(machine->context->unit, type);

	if (top && (!bits || !apply(DW_OP_and, top, UINT64_MAX >> (64 - bits))))
		set_fault(machine, BASE_COMPUTED);
}

static void run(struct machine *machine, const struct operation *operation)
{
	const struct dwarf_unit *unit = machine->context->unit;

	switch (operation->code) {
	case DW_OP_regx:
		push(machine, BASE_REGISTER, operation->first, 0);
		machine->is_value = true;
		break;
	case DW_OP_stack_value:
		machine->is_value = true;
		break;
	case DW_OP_bregx:
		push(machine, BASE_REGISTER, operation->first, operation->second);
		break;
	case DW_OP_constu:
		push(machine, BASE_CONSTANT, 0, operation->first);
		break;
	case DW_OP_call_frame_cfa:
		push(machine, BASE_FRAME, 0, 0);
		break;
	case DW_OP_fbreg:
		push_frame_base(machine, operation->first);
		break;
	case DW_OP_addr:
		push_address(machine, operation->first);
		break;
	case DW_OP_addrx:
		push_address(machine, unit_address(unit, operation->first));
		break;
	case DW_OP_entry_value:
		push_entry_value(machine, operation->block);
		break;
	case DW_OP_implicit_value:
		push_implicit_value(machine, operation->block);
		break;
	case DW_OP_deref:
		load(machine, unit->format.address_size);
		break;
	case DW_OP_deref_size:
		load(machine, operation->first);
		break;
	case DW_OP_plus_uconst:
		add_to_top(machine, operation->first);
		break;
	case DW_OP_plus:
	case DW_OP_minus:
	case DW_OP_mul:
	case DW_OP_and:
	case DW_OP_or:
	case DW_OP_xor:
	case DW_OP_shl:
	case DW_OP_shr:
		run_binary(machine, operation->code);
		break;
	case DW_OP_convert:
		convert(machine, operation->first);
		break;
	case DW_OP_dup:
		pick(machine, 0);
		break;
	case DW_OP_over:
		pick(machine, 1);
		break;
	case DW_OP_pick:
		pick(machine, operation->first);
		break;
	case DW_OP_drop:
		machine->depth -= peek(machine, 0) != NULL;
		break;
	case DW_OP_swap:
		if (peek(machine, 1))
			swap_terms(&machine->stack[machine->depth - 2],
			           &machine->stack[machine->depth - 1]);
		break;
	case DW_OP_implicit_pointer:
		set_fault(machine, BASE_IMPLICIT_POINTER);
		break;
	case DW_OP_GNU_parameter_ref:
		set_fault(machine, BASE_OPTIMIZED_OUT);
		break;
	case DW_OP_nop:
		break;
	default:
		set_fault(machine, BASE_COMPUTED);
	}
}

static void end_piece(struct machine *machine, uint32_t size)
{
	struct piece *piece = &machine->pieces[machine->piece_count++];
	const struct term *top = machine->depth ? &machine->stack[machine->depth - 1] : NULL;

	if (!top)
		set_fault(machine, BASE_OPTIMIZED_OUT);
	else if (!machine->is_value && !is_word(machine, top))
		set_fault(machine, BASE_COMPUTED);
	if (machine->fault || !top) {
		*piece = (struct piece){ .base = machine->fault, .offsets = &no_offset };
	} else {
		*piece = top->piece;
		piece->in_memory = !machine->is_value;
		piece->offsets = arena_copy(machine->context->arena, top->offsets,
		                            (piece->loads + 1U) * sizeof(*top->offsets));
	}
	piece->size = size;
	machine->depth = 0;
	machine->is_value = false;
	machine->fault = 0;
}

/* The bytes of a DW_OP_piece or DW_OP_bit_piece; 0 if it does not hold whole ones. */
static uint32_t piece_size(const struct operation *operation)
{
	uint64_t size = operation->first;

	if (operation->code == DW_OP_bit_piece)
		size = size % 8 || operation->second ? 0 : size / 8;
	return size <= UINT32_MAX ? (uint32_t)size : 0;
}

static void run_all(struct machine *machine, struct bytes expression)
{
	struct reader in = reader_for(machine, expression);
	bool is_open = true; /* operations have run since the last piece */
	struct operation operation;

	while (reader_left(&in) && machine->piece_count < MAX_PIECES) {
		if (!read_operation(&in, machine->context->unit->format, &operation)) {
			set_fault(machine, BASE_UNKNOWN);
			break;
		}
		if (operation.code == DW_OP_GNU_uninit) {
			/* It applies to the whole variable. */
			machine->piece_count = 0;
			machine->fault = BASE_UNINITIALIZED;
			break;
		}
		is_open = operation.code != DW_OP_piece && operation.code != DW_OP_bit_piece;
		if (is_open) {
			/* A register or a value ends a piece's description. */
			if (machine->is_value)
				set_fault(machine, BASE_UNKNOWN);
			if (!machine->fault)
				run(machine, &operation);
		} else if (piece_size(&operation)) {
			end_piece(machine, piece_size(&operation));
		} else {
			/* The pieces after it would not start on a byte. */
			set_fault(machine, BASE_COMPUTED);
			break;
		}
	}
	/* Bytes after the last whole piece stay unknown, like any that no piece covers. */
	if (!machine->piece_count && (is_open || machine->fault))
		end_piece(machine, 0);
}

#define REGISTER(number)                                                      \
	{                                                                     \
		.base = BASE_REGISTER, .reg = (number), .offsets = &no_offset \
	}
#define FOUR_REGISTERS(first) \
	REGISTER(first), REGISTER((first) + 1), REGISTER((first) + 2), REGISTER((first) + 3)

/* Most expressions are one DW_OP_regN. */
static const struct piece whole_registers[] = {
	FOUR_REGISTERS(0),  FOUR_REGISTERS(4),  FOUR_REGISTERS(8),  FOUR_REGISTERS(12),
	FOUR_REGISTERS(16), FOUR_REGISTERS(20), FOUR_REGISTERS(24), FOUR_REGISTERS(28),
};

void evaluate_expression(const struct expression_context *context, struct bytes expression,
                         struct location *location)
{
	if (expression.size == 1 && expression.data[0] >= DW_OP_reg0 &&
	    expression.data[0] <= DW_OP_reg31) {
		location->pieces = &whole_registers[expression.data[0] - DW_OP_reg0];
		location->piece_count = 1;
		return;
	}

	/* Not zero-initialized, because it is large and this runs millions of times. */
	struct machine machine;
	machine.context = context;
	machine.depth = machine.piece_count = 0;
	machine.is_value = false;
	machine.fault = 0;
	run_all(&machine, expression);
	location->pieces = arena_copy(context->arena, machine.pieces,
	                              machine.piece_count * sizeof(*machine.pieces));
	location->piece_count = (uint32_t)machine.piece_count;
}

const struct piece *simple_piece(struct arena *arena, enum value_base base, int64_t constant)
{
	struct piece piece = { .base = base,
		               .offsets = arena_copy(arena, &constant, sizeof(constant)) };

	return arena_copy(arena, &piece, sizeof(piece));
}
