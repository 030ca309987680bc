/* Merges a kernel's plans into lines that each say which builds of modules they are true for. */
#pragma once

#include "output/formats.h"

/* As the script's table spells them. */
enum guard_kind {
	GUARD_LOADED = '=',     /* this build is loaded */
	GUARD_EXPECTED = '?',   /* this build is loaded, or none is */
	GUARD_UNLOADED = '<',   /* none is loaded yet: the line is in this build's init code */
	GUARD_NOT_LOADED = '!', /* this build is not the loaded one */
};

struct guard {
	enum guard_kind kind;
	const struct image *module;
};

struct guarded_line {
	size_t spec; /* its index */
	const struct planned_site *site;
	const char *event; /* the site's, unless that would clash with another plan's */
	const char *body;  /* the definition after its first word */
	VEC(struct guard) guards;
};
typedef VEC(struct guarded_line) guarded_line_vec;

/* The result is in `arena`. */
guarded_line_vec guard_lines(const struct kernel_plan *kernel, struct arena *arena);
