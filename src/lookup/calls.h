/* The back end of `callers` and `callees`. */
#pragma once

#include "query/calls.h"
#include "query/symbolize.h"

/* One direct call, tail call or inlined copy. */
struct listed_call {
	struct site site;
	struct symbol_offset shown; /* its place */
	struct frame caller;        /* the innermost function, with the line of the call */
	const char *callee_symbol;  /* a clone's full name; NULL for an inlined copy */
};
typedef VEC(struct listed_call) listed_call_vec;

struct call_options {
	const char *within;
	bool no_inlines;
};

/* Lives as long as the target. */
struct call_listing {
	listed_call_vec calls;
	string_vec notes; /* on what is not listed */
};

/* Both take "[MOD:]FUNC[@SRC]". A function that has no such calls is not an error. */
typedef struct error *call_lister(struct target *target, struct suggester *suggester,
                                  const char *operand, struct call_options options,
                                  struct call_listing *listing);
MUST_CHECK call_lister list_callers, list_callees;

/* "call", "tail-call" or "inlined". */
const char *call_kind_name(const struct site *call);
