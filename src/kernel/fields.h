/* All arguments of one definition: their names, and the limits on them together. */
#pragma once

#include "kernel/fetch.h"

struct field {
	const char *name;
	const char *text; /* FETCH[:TYPE] */
	struct field_type type;
};
typedef VEC(struct field) field_vec;

struct field_list {
	field_vec fields;
	size_t dropped;      /* arguments past the limit, which older kernels ignore */
	const char *why;     /* on a refusal */
	const char *culprit; /* the refused argument, or NULL if it is no single one */
};

/* `words` are [NAME=]FETCH[:TYPE]. The result is in `arena`. */
enum refusal kernel_parse_fields(struct fetch_context context, const string_vec *words,
                                 struct arena *arena, struct field_list *list);
