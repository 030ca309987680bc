/* The text of an event's `hist` file, which has a table for each of its histogram triggers. */
#pragma once

#include "base/vec.h"

struct histogram_row {
	struct bytes key; /* a string, or a number in decimal; for .log2, the exponent */
	uint64_t count;
};

struct histogram {
	VEC(struct histogram_row) rows; /* from the rarest */
	uint64_t dropped;               /* hits whose key found the table full */
};

/*
 * The table of `trigger`, which has one key. The rows are in `arena`, and point into `text`. False
 * if there is no such table, or it cannot be read.
 */
bool parse_histogram(const char *text, const char *trigger, struct arena *arena,
                     struct histogram *histogram);
