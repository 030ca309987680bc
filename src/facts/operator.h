/* The arithmetic that a value may be computed with, on numbers of 64 bits. */
#pragma once

/* A comparison is of signed numbers, and gives 0 or 1. Stored. */
enum operator_kind {
	OPERATOR_ADD = 0,
	OPERATOR_SUBTRACT = 1,
	OPERATOR_MULTIPLY = 2,
	OPERATOR_DIVIDE = 3,
	OPERATOR_DIVIDE_SIGNED = 4,
	OPERATOR_MODULO = 5,
	OPERATOR_AND = 6,
	OPERATOR_OR = 7,
	OPERATOR_XOR = 8,
	OPERATOR_SHIFT_LEFT = 9,
	OPERATOR_SHIFT_RIGHT = 10,
	OPERATOR_SHIFT_RIGHT_SIGNED = 11,
	OPERATOR_EQUAL = 12,
	OPERATOR_NOT_EQUAL = 13,
	OPERATOR_LESS = 14,
	OPERATOR_LESS_EQUAL = 15,
	OPERATOR_COUNT
};
