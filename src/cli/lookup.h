/* What sym, where, funcs and lines share: one question put to each chosen kernel in turn. */
#pragma once

#include "cli/session.h"
#include "output/lookups.h"

struct lookup {
	struct target *target;
	const string_vec *operands;
	struct suggester suggester;
	struct buffer out;
	struct json_stream *json; /* inside this kernel's array of results; NULL for text */
	/* Said once the cache is let go. */
	VEC(struct error *) errors;
	VEC(char *) notes;
	bool several;
};

typedef void lookup_question(struct lookup *lookup, void *context);

/* Asks each kernel and prints the results; in JSON they are under `key`. */
enum exit_status run_lookup(const struct common_options *common, const struct selection *selection,
                            const char *key, lookup_question *ask, void *context);

/* Takes an error about `asked`, which makes the exit status 1. */
void lookup_failed(struct lookup *lookup, const char *asked, struct error *error);
void lookup_note(struct lookup *lookup, const char *format, ...) PRINTF_LIKE(2, 3);
