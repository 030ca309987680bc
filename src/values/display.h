/* How a recorded number is shown. The kernel records it as it is, and knows nothing of this. */
#pragma once

#include "query/c_type.h"
#include "values/read.h"

/* Of an array, it holds for each element, except for DISPLAY_IPV6. */
enum display {
	DISPLAY_PLAIN,
	DISPLAY_BIG_ENDIAN, /* an unsigned number of the field's size, in network order */
	DISPLAY_IPV4,       /* four bytes in network order */
	DISPLAY_IPV6,       /* sixteen, recorded as an array of two 64-bit numbers */
	DISPLAY_ERRNO,      /* -1 to -MAX_ERRNO in the field's size are errors; the rest is plain */
	DISPLAY_ENUM,       /* see query/enumerators.h */
	DISPLAY_FUNCTION,   /* a function's address */
};

/* As --json has it: "be", "ipv4", "enum". NULL for DISPLAY_PLAIN. */
const char *display_name(enum display display);

/*
 * What the C type says of a value that is read without a :TYPE. `is_result` is for a function's own
 * result. For DISPLAY_ENUM it sets `enum_type`.
 */
enum display display_of_type(struct c_type type, const struct read *read, bool is_result,
                             struct c_type *enum_type);

/* Between a number of `size` bytes as the kernel records it and its value in network order. */
uint64_t swap_network_order(const struct arch *arch, uint64_t number, unsigned size);
