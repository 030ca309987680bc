/* Attributes and one-liners that every file uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define STRINGIFY(macro) STRINGIFY_TOKENS(macro)
#define STRINGIFY_TOKENS(tokens) #tokens
#define MUST_CHECK __attribute__((warn_unused_result))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#define CLEANUP(function) __attribute__((cleanup(function)))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#undef MIN
#undef MAX
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* The three-way result that qsort wants, without overflow. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Defines `destroy`_p, for use as CLEANUP(destroy_p) on a pointer that may be NULL. */
#define DEFINE_CLEANUP(type, destroy)                            \
	static inline void destroy##_p(__typeof__(type) *handle) \
	{                                                        \
		if (*handle)                                     \
			destroy(*handle);                        \
	}

/* Moves a pointer out of a variable that has a cleanup attribute. */
#define TAKE(pointer)                                   \
	({                                              \
		__typeof__(pointer) taken_ = (pointer); \
		(pointer) = NULL;                       \
		taken_;                                 \
	})

/* Borrowed bytes. */
struct bytes {
	const uint8_t *data;
	size_t size;
};
