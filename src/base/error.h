/*
 * Errors are values: a function that can fail returns one, or NULL, and the caller owns it.
 * Each layer puts its context in front, so a message reads from the outside in.
 */
#pragma once

#include "base/macros.h"

enum error_kind {
	ERROR_INPUT, /* one spec, name or file failed; the others can go on */
	ERROR_USAGE, /* the command line is wrong */
	ERROR_CACHE, /* the cache cannot be used */
};

struct error {
	enum error_kind kind;
	char *message; /* one line, raw: whoever prints it escapes it */
	char *hint;    /* what to do about it, or NULL; may have several lines */
};

#define RETURNS_ERROR __attribute__((warn_unused_result, returns_nonnull))

RETURNS_ERROR struct error *error_of_kind(enum error_kind kind, const char *format, ...)
	PRINTF_LIKE(2, 3);
#define error_new(...) error_of_kind(ERROR_INPUT, __VA_ARGS__)
#define error_usage(...) error_of_kind(ERROR_USAGE, __VA_ARGS__)
#define error_cache(...) error_of_kind(ERROR_CACHE, __VA_ARGS__)

/* "context: " and the text of errno. */
RETURNS_ERROR struct error *error_errno(const char *context);

/* These change `error` and return it; NULL passes through. */
MUST_CHECK struct error *error_wrap(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
MUST_CHECK struct error *error_hint(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

void error_free(struct error *error);
DEFINE_CLEANUP(struct error *, error_free)

/* Returns from the calling function if `call` failed. */
#define TRY(call)                               \
	do {                                    \
		struct error *failed_ = (call); \
		if (unlikely(failed_))          \
			return failed_;         \
	} while (0)

/* clang-tidy 14 ignores returns_nonnull, and would follow paths on which an error is a success. */
#if defined(__clang_analyzer__) && !defined(DEFINES_ERRORS)
#define ASSUME_ERROR(call) ((call) ?: (__builtin_unreachable(), (struct error *)NULL))
#define ASSUME_SAME(function, given, ...)            \
	({                                           \
		struct error *given_ = (given);      \
		(void)function(given_, __VA_ARGS__); \
		given_;                              \
	})
#define error_of_kind(...) ASSUME_ERROR(error_of_kind(__VA_ARGS__))
#define error_errno(context) ASSUME_ERROR(error_errno(context))
#define error_wrap(...) ASSUME_SAME(error_wrap, __VA_ARGS__)
#define error_hint(...) ASSUME_SAME(error_hint, __VA_ARGS__)
#endif
