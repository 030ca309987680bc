/* The arguments of a spec, and what each reads at one site. */
#pragma once

#include "kernel/features.h"
#include "query/site.h"

struct argument_spec;
typedef VEC(const struct argument_spec *) argument_spec_vec;

/* Parses one word after the place: [NAME=]EXPRESSION[:TYPE][@user]. */
MUST_CHECK struct error *argument_parse(const char *text, struct arena *arena,
                                        const struct argument_spec **argument);

struct argument {
	const char *name;        /* a legal field name, unique at its site */
	const char *fetch;       /* "+8(%di)"; NULL if unavailable */
	const char *type;        /* "u64"; NULL leaves it to the kernel */
	const char *field_type;  /* what sites of one event must share: "u8" for "b3@0/8" */
	const char *unavailable; /* the reason, or NULL */
	const char *c_type;      /* as the source declares it; NULL if raw or unknown */
};
typedef VEC(struct argument) argument_vec;

/* One site's share of arguments_resolve. */
struct argument_site {
	const struct site *site;
	place_t place;          /* where the probe fires: not the site's place if it was moved */
	argument_vec arguments; /* the result, in the spec's order, $params and $vars expanded */
};

/*
 * Resolves a spec's arguments at all of its sites. A variable or member that exists at none of
 * them is an error that lists those that do; any other gap is an unavailable argument. The
 * kernel accepts each fetch, and their number and length leave room for the rest of a line.
 */
MUST_CHECK struct error *arguments_resolve(struct kernel *kernel, const argument_spec_vec *specs,
                                           bool is_return, struct argument_site *sites,
                                           size_t count, struct arena *arena);
