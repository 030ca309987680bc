/* All arguments of one definition: their names, and the limits on them together. */
#pragma once

#include "kernel/fetch.h"

/* All fields of an event together. */
enum {
	/* BUF_MAX_DATA_SIZE with pages of 4 KB, less a return probe's own fields. */
	MAX_BUFFERED_RECORD = 4072 - 24,
};

/* What the arguments of one definition have used of the limits that they share. { 0 } is none. */
struct field_totals {
	size_t count;
	size_t record_size;
	size_t paths_size; /* of the text that %pd and %pD are expanded to */
};

struct field {
	const char *name;
	const char *text; /* FETCH[:TYPE] */
	struct field_type type;
};
typedef VEC(struct field) field_vec;

struct field_list {
	field_vec fields;
	struct field_totals totals;
	size_t dropped;      /* arguments past the limit, which older kernels ignore */
	const char *why;     /* on a refusal */
	const char *culprit; /* the refused argument, or NULL if it is not one alone */
};

/* `words` are [NAME=]FETCH[:TYPE]. The result is in `arena`. */
enum refusal kernel_parse_fields(const struct fetch_context *context, const string_vec *words,
                                 struct arena *arena, struct field_list *list);

/* Adds an argument, whose whole text is `word`. Sets `why`, a static string, past a limit. */
enum refusal kernel_count_field(const struct kernel *kernel, struct field_totals *totals,
                                const char *word, struct field_type type, const char **why);
