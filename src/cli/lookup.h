/* What the commands that look names up share: running on each chosen kernel in turn. */
#pragma once

#include "cli/session.h"
#include "output/lookups.h"

struct lookup {
	struct target *target; /* the current kernel */
	const string_vec *operands;
	struct suggester suggester;
	const struct lookup_format *format;
	struct lookup_output out;
	/* These are printed after the cache is unlocked, so that a slow reader blocks no writer. */
	VEC(struct error *) errors;
	VEC(char *) notes;
	bool several_kernels;
};

/* Looks all operands up in lookup->target. */
typedef void lookup_function(struct lookup *lookup, void *context);

/* Calls `look_up` for each kernel, and prints the results; in JSON they are under `key`. */
enum exit_status run_lookup(const struct common_options *common, const struct selection *selection,
                            const char *key, lookup_function *look_up, void *context);

/* For a command that does more. The first and the last step may be NULL. */
struct lookup_steps {
	void (*choose)(struct session *session, void *context); /* may drop targets, but not all */
	lookup_function *look_up;
	lookup_function *finish; /* after the last kernel */
};

enum exit_status run_lookup_steps(const struct common_options *common,
                                  const struct selection *selection, const char *key,
                                  const struct lookup_steps *steps, void *context);

/* Takes ownership of an error about one operand. The exit status will be 1. */
void lookup_failed(struct lookup *lookup, const char *operand, struct error *error);
void lookup_note(struct lookup *lookup, const char *format, ...) PRINTF_LIKE(2, 3);
