/* The results of sym, where, funcs and lines: each as text, and as an element of JSON. */
#pragma once

#include "lookup/funcs.h"
#include "lookup/lines.h"
#include "lookup/sym.h"
#include "lookup/where.h"
#include "output/json.h"

void print_symbol_info(struct buffer *out, const struct symbol_info *info);
json_t *json_symbol_info(const char *asked, const struct symbol_info *info);

void print_answer(struct buffer *out, const struct answer *answer);
json_t *json_answer(const struct answer *answer);

json_t *json_listed_function(const struct listed_function *function);

void print_line_listing(struct buffer *out, const struct line_listing *listing);
json_t *json_line_listing(const char *asked, const struct line_listing *listing);

/* Stands where the result for `asked` would. */
json_t *json_failure(const char *asked, const struct error *error);
