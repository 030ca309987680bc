/* The output of `callers` and `callees`. */
#pragma once

#include "lookup/calls.h"
#include "output/lookups.h"

/* As a table, and as JSON. `operand` is what the user typed for these. */
void print_calls(struct lookup_output *output, const listed_call_vec *calls);
void put_calls(struct lookup_output *output, const char *operand, const listed_call_vec *calls);
