/*
 * gcc and clang describe arithmetic on an int as if it were on whole registers. That is true of the
 * low bits of a sum or a product, but not where upper bits flow down: in a shift right, a division
 * or a comparison.
 */
#pragma once

#include "facts/variable.h"

/* If it is not, may_misread_int is false. */
bool is_result_of_arithmetic(const struct piece *piece);

/* `is_cut`: only the low bits of the piece's value are used, so it may be an int's. */
bool may_misread_int(const struct piece *piece, bool is_cut, bool is_clang);
