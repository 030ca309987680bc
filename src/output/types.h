/* What `dbgidx type` prints. */
#pragma once

#include "lookup/types.h"

/* One operand on one kernel. */
struct type_result {
	const char *operand;
	struct target *target;
	type_answer_vec answers;
	string_vec names; /* with --names, in place of the answers */
	struct error *error;
};

/* For each kernel in turn, a result for each operand. */
struct type_results {
	VEC(struct type_result) all;
	size_t operand_count;
};

/* As C declarations, with the offsets and sizes in comments. */
void format_types(struct buffer *out, const struct type_results *results);
/* A table for each name, with a column or a row for each kernel. */
void format_types_side_by_side(struct buffer *out, const struct type_results *results);
/* Each once. */
void format_type_names(struct buffer *out, const struct type_results *results);
void format_types_json(struct buffer *out, const struct type_results *results);

/* In decimal, with its sign. */
const char *constant_text(const struct enumerator *constant, struct arena *arena);
