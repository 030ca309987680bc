#include "index/dwarf/expression.h"

#include <dwarf.h>

#include "base/str.h"
#include "dwarf/die.h"
#include "dwarf/operation.h"

enum {
	STACK_SIZE = 8
};

/* The type that DW_OP_convert gave a value. 0 bits is DWARF's generic type, a word. */
struct integer_type {
	uint8_t bits;
	bool is_signed;
};

/* A value on the stack: a struct piece that holds its own offsets. */
struct term {
	struct piece piece;
	struct integer_type type;
	uint8_t operators; /* in its computation */
	int64_t offsets[MAX_LOADS + 1];
};

struct machine {
	const struct expression_context *context;
	struct term stack[STACK_SIZE];
	size_t depth;
	bool is_value;         /* the top is the variable, not its address */
	enum value_base fault; /* why the current piece has no value; else 0 */
	bool has_computed;     /* the current piece has needed a computation */
	struct piece pieces[MAX_PIECES];
	size_t piece_count;
};

static const int64_t no_offset;

static void set_fault(struct machine *machine, enum value_base why)
{
	if (!machine->fault)
		machine->fault = machine->has_computed ? BASE_COMPUTED : why;
}

static void push(struct machine *machine, enum value_base base, uint64_t reg, uint64_t offset)
{
	if (machine->depth == STACK_SIZE || reg > UINT16_MAX) {
		set_fault(machine, BASE_COMPUTED);
		return;
	}

	struct term *term = &machine->stack[machine->depth++];
	term->piece = (struct piece){ .base = base, .reg = (uint16_t)reg };
	term->type = (struct integer_type){ 0 };
	term->operators = 0;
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

	if (term->piece.bit_count)
		return false;
	*last = (int64_t)((uint64_t)*last + number);
	return true;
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

static struct piece piece_of(const struct machine *machine, const struct term *term)
{
	struct piece piece = term->piece;

	piece.offsets = arena_copy(machine->context->arena, term->offsets,
	                           (piece.loads + 1U) * sizeof(*term->offsets));
	return piece;
}

/* Replaces `left` with the result. An entry value is of no use in one, as only the entry has it. */
static void compute(struct machine *machine, enum operator_kind op, struct term *left,
                    const struct term *right)
{
	machine->has_computed = true;
	left->operators += right->operators + 1;
	if (machine->fault || left->operators > MAX_OPERATORS ||
	    left->piece.base == BASE_ENTRY_REGISTER || right->piece.base == BASE_ENTRY_REGISTER) {
		set_fault(machine, BASE_COMPUTED);
		return;
	}

	struct computation computation = { op, piece_of(machine, left), piece_of(machine, right) };
	left->piece = (struct piece){ .base = BASE_COMPUTED };
	left->piece.computation =
		arena_copy(machine->context->arena, &computation, sizeof(computation));
	left->offsets[0] = 0;
}

static void compute_with(struct machine *machine, enum operator_kind op, struct term *left,
                         uint64_t constant)
{
	compute(machine, op, left, &(struct term){ .offsets = { (int64_t)constant } });
}

/* Cuts a value to its type's bits, and extends it to a word again. */
static void wrap(struct machine *machine, struct term *term)
{
	unsigned unused = term->type.bits ? 64U - term->type.bits : 0;

	if (!term->type.is_signed) {
		apply(DW_OP_and, term, UINT64_MAX >> unused);
	} else if (unused) {
		compute_with(machine, OPERATOR_SHIFT_LEFT, term, unused);
		compute_with(machine, OPERATOR_SHIFT_RIGHT_SIGNED, term, unused);
	}
}

/* OPERATOR_COUNT if none does what the operation does to that type. */
static enum operator_kind operator_of(uint8_t code, struct integer_type type)
{
	bool is_unsigned = type.bits && !type.is_signed;

	switch (code) {
	case DW_OP_plus:
		return OPERATOR_ADD;
	case DW_OP_minus:
		return OPERATOR_SUBTRACT;
	case DW_OP_mul:
		return OPERATOR_MULTIPLY;
	case DW_OP_div:
		return is_unsigned ? OPERATOR_DIVIDE : OPERATOR_DIVIDE_SIGNED;
	case DW_OP_mod:
		return type.is_signed ? OPERATOR_COUNT : OPERATOR_MODULO;
	case DW_OP_and:
		return OPERATOR_AND;
	case DW_OP_or:
		return OPERATOR_OR;
	case DW_OP_xor:
		return OPERATOR_XOR;
	case DW_OP_shl:
		return OPERATOR_SHIFT_LEFT;
	case DW_OP_shr:
		return type.is_signed ? OPERATOR_COUNT : OPERATOR_SHIFT_RIGHT;
	case DW_OP_shra:
		return is_unsigned ? OPERATOR_COUNT : OPERATOR_SHIFT_RIGHT_SIGNED;
	case DW_OP_eq:
		return OPERATOR_EQUAL;
	case DW_OP_ne:
		return OPERATOR_NOT_EQUAL;
	case DW_OP_lt:
	case DW_OP_gt:
		return is_unsigned ? OPERATOR_COUNT : OPERATOR_LESS;
	default:
		return is_unsigned ? OPERATOR_COUNT : OPERATOR_LESS_EQUAL;
	}
}

static void run_binary(struct machine *machine, uint8_t code)
{
	struct term *left = peek(machine, 1), *right = peek(machine, 0);

	if (!left || !right)
		return;

	struct integer_type type = left->type;
	enum operator_kind op = operator_of(code, type);
	if (code == DW_OP_gt || code == DW_OP_ge ||
	    (!is_constant(right) && (code == DW_OP_plus || code == DW_OP_and)))
		swap_terms(left, right);
	if (op == OPERATOR_COUNT)
		set_fault(machine, BASE_COMPUTED);
	else if (!is_constant(right) || !apply(code, left, (uint64_t)right->offsets[0]))
		compute(machine, op, left, right);
	left->type = op < OPERATOR_EQUAL ? type : (struct integer_type){ 0 };
	if (type.bits && !machine->fault)
		wrap(machine, left);
	machine->depth--;
}

/* DW_OP_plus_uconst, DW_OP_neg and DW_OP_not, as operators with a constant on their right. */
static void run_unary(struct machine *machine, enum operator_kind op, uint64_t constant)
{
	struct term *top = peek(machine, 0);

	if (top && (op != OPERATOR_ADD || !add(top, constant)))
		compute_with(machine, op, top, constant);
	if (top && top->type.bits && !machine->fault)
		wrap(machine, top);
}

/* A piece has its bits and a narrow load last, so any step after those needs a computation. */
static void make_word(struct machine *machine, struct term *term)
{
	if (!is_word(machine, term))
		compute_with(machine, OPERATOR_ADD, term, 0);
}

static void load(struct machine *machine, uint64_t size)
{
	struct term *top = peek(machine, 0);

	if (!top)
		return;
	make_word(machine, top);
	if (machine->fault || top->piece.loads == MAX_LOADS || size == 0 || size > 8 ||
	    (size & (size - 1))) {
		set_fault(machine, BASE_COMPUTED);
		return;
	}
	top->offsets[++top->piece.loads] = 0;
	top->piece.load_size = (uint8_t)size;
	top->type = (struct integer_type){ 0 };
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

/* The type at an offset in the unit; false unless it is an integer of at most a word. */
static bool find_integer_type(struct dwarf_unit *unit, uint64_t offset, struct integer_type *result)
{
	struct die type;

	if (offset >= unit->bytes.size || !die_at(unit, unit->start + offset, &type))
		return false;

	/* A width that is not whole bytes appears only in the name that clang generates. */
	const char *name = die_string(&type, AT_NAME) ?: "";
	uint64_t size = die_number(&type, AT_BYTE_SIZE), encoding = die_number(&type, AT_ENCODING);
	uint64_t bits = starts_with(name, "DW_ATE_") ? strtoull(strrchr(name, '_') + 1, NULL, 10)
	                                             : size * 8;

	*result = (struct integer_type){ (uint8_t)bits, encoding == DW_ATE_signed };
	return size <= 8 && bits && bits <= 64 &&
	       (result->is_signed || encoding == DW_ATE_unsigned);
}

/* clang spells truncation and extension as conversions. gcc converts only to divide. */
static void convert(struct machine *machine, uint64_t offset)
{
	struct term *top = peek(machine, 0);

	if (!top)
		return;
	top->type = (struct integer_type){ 0 };
	if (offset ? find_integer_type(machine->context->unit, offset, &top->type)
	           : machine->has_computed)
		wrap(machine, top);
	else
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
		run_unary(machine, OPERATOR_ADD, operation->first);
		break;
	case DW_OP_neg:
		run_unary(machine, OPERATOR_MULTIPLY, UINT64_MAX);
		break;
	case DW_OP_not:
		run_unary(machine, OPERATOR_XOR, UINT64_MAX);
		break;
	case DW_OP_plus:
	case DW_OP_minus:
	case DW_OP_mul:
	case DW_OP_and:
	case DW_OP_or:
	case DW_OP_xor:
	case DW_OP_shl:
	case DW_OP_shr:
	case DW_OP_shra:
	case DW_OP_div:
	case DW_OP_mod:
	case DW_OP_eq:
	case DW_OP_ne:
	case DW_OP_lt:
	case DW_OP_le:
	case DW_OP_gt:
	case DW_OP_ge:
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
	struct term *top = machine->depth ? &machine->stack[machine->depth - 1] : NULL;

	if (!top)
		set_fault(machine, BASE_OPTIMIZED_OUT);
	else if (!machine->is_value)
		make_word(machine, top);
	if (machine->fault || !top) {
		*piece = (struct piece){ .base = machine->fault, .offsets = &no_offset };
	} else {
		*piece = piece_of(machine, top);
		piece->in_memory = !machine->is_value;
	}
	piece->size = size;
	machine->depth = 0;
	machine->is_value = machine->has_computed = false;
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
	machine.is_value = machine.has_computed = false;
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
