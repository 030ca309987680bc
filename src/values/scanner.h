/* A cursor over the text of an argument, a filter or an action. */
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
	return skip_text(&in->next, token);
}

/* A copy of the C identifier that comes next; NULL if none does. */
static inline const char *accept_identifier(struct scanner *in)
{
	skip_inner_blanks(in);

	const char *start = in->next;
	if (is_digit(*start) || !is_identifier_char(*start))
		return NULL;
	while (is_identifier_char(*in->next))
		in->next++;
	return arena_strndup(in->arena, start, (size_t)(in->next - start));
}

static inline struct error *expected(const struct scanner *in, const char *what)
{
	return *in->next ? error_new("expected %s at '%s'", what, in->next)
	                 : error_new("expected %s at the end", what);
}
