/* The result of `vars`. */
#pragma once

#include "lookup/vars.h"

struct variables_style {
	bool with_unreadable;
	bool with_release; /* in each site's heading */
};

void print_variables(struct buffer *out, const kernel_variables_vec *kernels,
                     struct variables_style style);
void print_variables_json(struct buffer *out, const kernel_variables_vec *kernels,
                          bool with_ranges);
