/*
 * gcc's function splitting (ipa-split) turns foo into a small header, which it inlines freely, and
 * foo.part.N, which the header calls. A probe on each header sees each call once. This module finds
 * the calls that no probed header would see.
 */
#pragma once

#include "query/site.h"

/* Whether an instance is a .part that was inlined back into a copy of its own function. */
bool is_inlined_part(const struct body *body, uint32_t instance);

/*
 * Whether an instance is a .part that was inlined into another function, because identical code
 * folding (ICF) merged it with that function's own. No call of the function that it is named after
 * runs it.
 */
bool is_icf_merged_part(struct image *image, const struct body *body, uint32_t instance);

/* Whether every function symbol at a place is a .part. */
bool is_part_at(struct image *image, place_t place);

/* The headers that one function has. */
struct probed_headers {
	const char *function;
	size_t out_of_line;
	size_t inlined;
	bool without_inlined; /* the inlined ones are not probed */
};

struct part_calls {
	bool is_entry;        /* no probed header calls the .part, so it needs a probe itself */
	u64_vec direct_calls; /* otherwise, the calls to it from outside any header; on the heap */
};

struct part_calls part_calls(struct image *image, place_t part,
                             const struct probed_headers *headers);
