/* The basic blocks of a function's out-of-line code, and the source lines that each one runs. */
#pragma once

#include "query/source_function.h"

struct block_line {
	uint32_t line;
	bool is_certain; /* else the block may be running another line's code */
};
typedef VEC(struct block_line) block_line_vec;

/* An ordinary call does not end a block. */
struct basic_block {
	const struct site *copy; /* the entry of its body */
	struct range range;
	/* Indexes. Where the code does not tell, they are all that a jump may lead to. */
	u32_vec successors;
	u32_vec predecessors;
	block_line_vec lines;
	place_t branch; /* its last instruction, if that is a conditional branch */

	bool starts_body;
	bool is_in_part; /* in a body that the function calls for the rest of its own lines */
	bool calls_part;
	bool may_return;
	bool may_tail_call;
	bool falls_through;
	bool is_straight; /* it always goes on to the next */
};
/* By body, then as its ranges come. */
typedef VEC(struct basic_block) basic_block_vec;

/*
 * The blocks that a call of one of the function's copies can reach, in `arena`. All copies are out
 * of line. One without `is_entry` is a part: a .part, or the body of a system call.
 */
basic_block_vec function_blocks(const struct source_function *function, struct arena *arena);

/* block_lines.c: sets the `lines` of each. */
void name_blocks(const struct source_function *function, basic_block_vec *blocks,
                 struct arena *arena);
