/*
 * gcc splits a function into a cheap head, which it inlines freely, and a `.part` piece that the
 * heads call. A call is counted at its head. These rules count the calls that have no probed head.
 */
#pragma once

#include "query/site.h"

/* Whether an instance is a piece that was inlined back into a copy of its own function. */
bool is_inlined_piece(const struct body *body, uint32_t instance);

/*
 * Whether an instance is a piece inside another function. That one's own piece was the same code,
 * and gcc kept only one of the two: it runs for no call of the function that it is named after.
 */
bool is_borrowed_piece(struct image *image, const struct body *body, uint32_t instance);

/* Whether every function symbol at a place is a piece. */
bool is_piece_at(struct image *image, place_t place);

/* The heads of one function that are probed. */
struct heads {
	const char *function;
	size_t out_of_line;
	size_t inlined;
	bool without_inlined; /* those are not probed */
};

struct piece_calls {
	bool is_entry;    /* no probed head leads to the piece, so it counts each call once */
	u64_vec headless; /* otherwise: the calls to it that pass no head at all; on the heap */
};

struct piece_calls piece_calls(struct image *image, place_t piece, const struct heads *heads);
