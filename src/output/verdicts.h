/* The result of `check`. */
#pragma once

#include "lookup/check.h"

void print_verdicts(struct buffer *out, const kernel_verdicts_vec *kernels);
void print_verdicts_json(struct buffer *out, const kernel_verdicts_vec *kernels);
