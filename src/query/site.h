/* One instruction that a spec leads to, and its position in the source. */
#pragma once

#include "target/target.h"

struct site {
	struct image_place at;
	uint32_t view;           /* which of the source positions at `place` is meant */
	const struct body *body; /* NULL where only a symbol is known */
	uint32_t instance;       /* the index in `body` of the function's copy */
	const char *function;    /* its name in the source, else the symbol's */
	const char *found_as;    /* the name that led here, such as an alias; NULL: `function` */
	const char *file;        /* NULL if unknown */
	uint32_t line;
	bool is_entry; /* of that copy, inlined or not */
	/* NAME, if the site is the entry of sys_NAME's wrapper, whose one parameter is pt_regs. */
	const char *syscall;
};
typedef VEC(struct site) site_vec;

static inline bool site_is_inlined(const struct site *site)
{
	return site->body && site->instance != 0;
}

static inline const char *site_name(const struct site *site)
{
	return site->found_as ? site->found_as : site->function;
}
