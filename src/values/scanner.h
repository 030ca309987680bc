/* A cursor over the text of an argument, for the parsers of this folder. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/str.h"

struct scanner {
	const char *next;
	struct arena *arena;
	unsigned depth; /* of parentheses and prefix operators */
};

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

/* Blanks may stand only inside parentheses: elsewhere they end the argument. */
static inline void skip_inner_blanks(struct scanner *in)
{
	if (in->depth)
		in->next += strspn(in->next, " \t");
}

static inline bool accept(struct scanner *in, const char *token)
{
	skip_inner_blanks(in);
	if (!starts_with(in->next, token))
		return false;
	in->next += strlen(token);
	return true;
}

/* A copy of the C identifier that comes next; NULL if none does. */
static inline const char *accept_identifier(struct scanner *in)
{
	static const char letters[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

	skip_inner_blanks(in);

	size_t length = is_digit(*in->next) ? 0 : strspn(in->next, letters);
	if (!length)
		return NULL;
	in->next += length;
	return arena_strndup(in->arena, in->next - length, length);
}

static inline struct error *expected(const struct scanner *in, const char *what)
{
	return *in->next ? error_new("expected %s at '%s'", what, in->next)
	                 : error_new("expected %s at the end", what);
}
