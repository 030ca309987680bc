/* Variables, their scopes, and where their values are: DWARF expressions, already evaluated. */
#pragma once

#include "facts/function.h"
#include "facts/operator.h"
#include "facts/type.h"

/* What a value is computed from. Stored. */
enum value_base {
	BASE_CONSTANT = 0,       /* zero */
	BASE_REGISTER = 1,       /* `reg`, a DWARF register number */
	BASE_ENTRY_REGISTER = 2, /* what `reg` held when the out-of-line body was entered */
	BASE_FRAME = 3,          /* the canonical frame address: see struct frame_rule */
	BASE_PLACE = 4,          /* the run-time address of `place` */
	/* The rest say why there is no value, unless a piece has a `computation`. */
	BASE_OPTIMIZED_OUT = 5,
	BASE_COMPUTED = 6,         /* needs arithmetic other than adding constants */
	BASE_IMPLICIT_POINTER = 7, /* points at something that is not in memory */
	BASE_UNINITIALIZED = 8,
	BASE_UNKNOWN = 9, /* an operation that we do not know, or a corrupt expression */
	BASE_COUNT
};

enum {
	MAX_LOADS = 15,
	MAX_PIECES = 32,
	MAX_OPERATORS = 12, /* in the computation of one piece */
};

/*
 * A variable, or one DW_OP_piece of it:
 *
 *     x = base + offsets[0]
 *     x = *(pointer *)x + offsets[i]      for i = 1 .. loads
 *
 * If `in_memory`, x is its address. Otherwise x is its value, after two refinements: the last
 * load reads `load_size` bytes, zero-extended, and then, if `bit_count` is not 0, the value is
 * the `bit_count` bits from bit `bit_shift` of x, zero-extended. Bits above the variable's own
 * size may hold anything.
 */
struct piece {
	uint32_t size; /* bytes; 0 if this is the whole variable */
	enum value_base base : 8;
	bool in_memory;
	uint8_t loads;
	uint8_t load_size;
	uint8_t bit_shift;
	uint8_t bit_count;
	uint16_t reg;
	union {
		place_t place;
		const struct computation *computation; /* of BASE_COMPUTED; NULL if unknown */
	};
	const int64_t *offsets; /* loads + 1 of them */
};

/* Each operand has a value, is not `in_memory`, and does not start from BASE_ENTRY_REGISTER. */
struct computation {
	enum operator_kind op;
	struct piece left, right;
};

static inline const struct computation *piece_computation(const struct piece *piece)
{
	return piece->base == BASE_COMPUTED ? piece->computation : NULL;
}

static inline bool piece_has_value(const struct piece *piece)
{
	return piece->base < BASE_OPTIMIZED_OUT || piece_computation(piece);
}

/*
 * Holds from view `start_view` at `range.start` up to, but not at, view `end_view` at
 * `range.end`. So an empty range still holds for some views of one instruction. Without views
 * (clang) both are 0.
 */
struct location {
	struct range range; /* NOWHERE to NOWHERE: throughout the variable's scope */
	uint32_t start_view;
	uint32_t end_view;
	uint32_t piece_count;
	const struct piece *pieces; /* in the order of the variable's bytes; at least one */
};

struct variable {
	const char *name;
	type_id type;
	uint32_t line; /* of a local's declaration; 0 for parameters and globals */
	bool is_parameter;
	bool is_declaration;     /* `extern`: the symbol of this name has its place */
	bool is_external;        /* a global that is not static */
	uint32_t location_count; /* 0: optimized out everywhere */
	const struct location *locations;
};
typedef VEC(struct variable) variable_vec;

/* The outermost scope of an instance, or a block in it. */
struct scope {
	uint32_t instance; /* the index in the body of the instance that it belongs to */
	uint32_t parent; /* the enclosing block of the same instance; NO_PARENT for the outermost */
	uint32_t range_count; /* blocks only; none if the compiler gave none */
	const struct range *ranges;
	/*
	 * The outermost scope has all of the source's named parameters first, in order, even those
	 * that the compiler removed from this copy.
	 */
	variable_vec variables;
	/* Outermost only. */
	type_id result; /* of the out-of-line function alone */
	bool is_variadic;
	/* DW_CC_nocall, or an unnamed parameter: `variables` does not say how it is called. */
	bool has_own_convention;
};
/* All scopes of one body, in preorder. The outermost ones are in the order of the instances. */
typedef VEC(struct scope) scope_vec;

/*
 * The scopes of a unit's CHUNK_GLOBALS. gcc's DWARF has no code range for a function that it merged
 * into an identical one (-fipa-icf), though it may emit code for it. Only the prototype then
 * describes its parameters.
 */
enum {
	UNIT_GLOBALS,
	UNIT_PROTOTYPE_NAMES, /* a variable for each prototype, of the type of its result */
	UNIT_FIRST_PROTOTYPE  /* and an outermost scope for each, without locations */
};

/* The canonical frame address at some place: a register plus an offset. */
struct frame_rule {
	uint16_t reg;
	int32_t offset;
};
