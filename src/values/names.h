/* The names that an argument can start from at one probe, and their values. */
#pragma once

#include "values/context.h"
#include "values/value.h"

struct named_value {
	const char *name;
	struct value value;
	bool is_parameter;
	const struct variable *variable; /* NULL for a system call's argument */
};
typedef VEC(struct named_value) named_value_vec;

struct names {
	struct probe_context context;
	/* A system call's arguments, under their source names. */
	bool is_syscall; /* they replace the parameters */
	named_value_vec syscall_arguments;
	bool with_module_statics; /* those of other source files, which C would not see */
};

struct names names_at(const struct site *site, place_t place, enum probe_kind kind,
                      struct arena *arena);

/* Why nothing is known of the variables of a context that has no `function`. */
const char *why_no_variables(const struct probe_context *context);

/* A parameter, local, global, `current` or RETVAL_NAME. */
struct problem names_find(const struct names *names, const char *name, struct value *value);
/* The parameters, in order, and then the other locals if they are asked for. */
named_value_vec names_locals(const struct names *names, bool parameters_only);
struct named_value names_value_of(const struct names *names,
                                  const struct visible_variable *variable);
