/* What follows `do` in a spec: `stack` and `hist(FIELD)`, with commas between them. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

enum action_kind {
	ACTION_STACK,
	ACTION_HISTOGRAM
};

struct action_spec {
	enum action_kind kind;
	const char *field; /* a histogram's key */
};
typedef VEC(struct action_spec) action_spec_vec;

/* Parses the list at `*text`, into `arena`, and moves `*text` past it. */
MUST_CHECK struct error *actions_parse(const char **text, struct arena *arena,
                                       action_spec_vec *actions);
