#include "values/int_arithmetic.h"

bool is_result_of_arithmetic(const struct piece *piece)
{
	return piece_computation(piece) || (piece->bit_shift && piece->offsets[piece->loads]);
}

static bool has_upper_bits(const struct piece *piece);

/* Whether operands of 32 bits can give it more, before its own bits are selected. */
static bool may_overflow(const struct piece *piece)
{
	const struct computation *computation = piece->loads ? NULL : piece_computation(piece);
	uint64_t added = (uint64_t)piece->offsets[piece->loads];

	if (piece->base == BASE_CONSTANT && !piece->loads)
		return added > UINT32_MAX;
	if (added || !computation)
		return added;
	switch (computation->op) {
	case OPERATOR_AND:
		return has_upper_bits(&computation->left) && has_upper_bits(&computation->right);
	case OPERATOR_OR:
	case OPERATOR_XOR:
	case OPERATOR_DIVIDE:
	case OPERATOR_MODULO:
	case OPERATOR_SHIFT_RIGHT:
		return has_upper_bits(&computation->left) || has_upper_bits(&computation->right);
	default:
		return computation->op < OPERATOR_EQUAL;
	}
}

static bool has_upper_bits(const struct piece *piece)
{
	return (!piece->bit_count || piece->bit_count > 32) && may_overflow(piece);
}

/* Whether it shifts a number up and down again, to extend its sign. */
static bool is_sign_extension(const struct computation *computation)
{
	const struct computation *inner = piece_computation(&computation->left);

	return inner && inner->op == OPERATOR_SHIFT_LEFT;
}

/* A register holds a negative int without its sign extended. Only gcc mends that to compare. */
static bool misreads_operands(const struct computation *computation, bool is_clang)
{
	switch (computation->op) {
	case OPERATOR_DIVIDE_SIGNED:
		return true;
	case OPERATOR_SHIFT_RIGHT_SIGNED:
		return !is_sign_extension(computation);
	case OPERATOR_SHIFT_RIGHT:
		return has_upper_bits(&computation->left);
	case OPERATOR_MODULO: /* clang has it for a signed remainder too */
		return is_clang || has_upper_bits(&computation->left) ||
		       has_upper_bits(&computation->right);
	default:
		return is_clang && computation->op >= OPERATOR_EQUAL;
	}
}

bool may_misread_int(const struct piece *piece, bool is_cut, bool is_clang)
{
	const struct computation *computation = piece_computation(piece);

	is_cut = !piece->in_memory &&
	         (is_cut || (piece->bit_count && piece->bit_shift + piece->bit_count < 64));
	/* No int is shifted by 32 or more. */
	if (is_cut && piece->bit_shift && piece->bit_shift < 32 && may_overflow(piece))
		return true;
	if (!computation)
		return false;
	is_cut &= !piece->loads;
	/* clang does not say whether a comparison or a remainder is signed, even of longs. */
	if (misreads_operands(computation, is_clang) &&
	    (is_cut || (is_clang &&
	                (computation->op == OPERATOR_MODULO || computation->op >= OPERATOR_EQUAL))))
		return true;
	is_cut |= computation->op == OPERATOR_AND || computation->op == OPERATOR_SHIFT_LEFT;
	return may_misread_int(&computation->left, is_cut, is_clang) ||
	       may_misread_int(&computation->right, is_cut, is_clang);
}
