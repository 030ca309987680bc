/* Everything that can be named at one probe, and how much of it can be read there. */
#pragma once

#include "plan/argument.h"

struct inventory_options {
	bool globals; /* those of the site's unit too */
	bool ranges;
};

enum variable_role {
	ROLE_PARAMETER,
	ROLE_LOCAL,
	ROLE_GLOBAL,
	ROLE_RESULT
};

/* Bytes from `start` up to, but not at, `end`, counted from a symbol. */
struct symbol_range {
	const char *symbol;
	uint32_t start;
	uint32_t end;
};

struct inventory_item {
	struct argument argument; /* what naming it alone gives */
	const char *declaration;  /* "struct file *file" */
	enum variable_role role;
	bool has_readable_parts;         /* no field can hold it, but ->, . or [N] lead somewhere */
	VEC(struct symbol_range) ranges; /* where the compiler gives a local a place or a value */
};
typedef VEC(struct inventory_item) inventory_vec;

/* Parameters, in order, then locals, then globals by name. False without debug info. */
bool take_inventory(struct kernel *kernel, const struct argument_site *probe, bool is_return,
                    struct inventory_options options, struct arena *arena, inventory_vec *items);
