/* A spec's `if` and `do` at one site, with their names and types settled. No format's text. */
#pragma once

#include "plan/action_spec.h"
#include "plan/filter_spec.h"

enum field_source {
	FIELD_ARGUMENT,
	FIELD_PID, /* the thread's id */
	FIELD_COMM,
	FIELD_CPU
};

struct field_ref {
	enum field_source source;
	const struct argument *argument; /* an available one of the site's, or NULL */
};

struct filter {
	enum filter_op op;
	const struct filter *left, *right; /* both NULL in a comparison; FILTER_NOT has `left` */
	struct field_ref field;
	const char *string; /* the constant, if the field is a string */
	/*
	 * Otherwise this, which fits the field. It is the value as it is displayed, so a back end
	 * must swap either it or the field if field_is_big_endian.
	 */
	uint64_t number;
	bool is_signed; /* the field is, and the number's sign is extended */
};

struct action {
	enum action_kind kind;
	struct field_ref key; /* of a histogram */
	bool is_log2;         /* its buckets are powers of two */
};
typedef VEC(struct action) action_vec;

struct plan;
struct planned_spec;

/*
 * Sets the filter and the actions of each site, once it has its arguments. A site that lacks what
 * they need is refused, as it would fire for something else. If all do, that is an error.
 */
MUST_CHECK struct error *resolve_filters(const struct plan *plan, struct planned_spec *planned);

/* An argument's name; or "pid", "comm" or "cpu". */
const char *field_name(struct field_ref field);
bool field_is_string(struct field_ref field);
bool field_is_big_endian(struct field_ref field);

/* Whether two sites with the same fields can share an event. NULL is no filter. */
bool same_filter(const struct filter *a, const struct filter *b);
