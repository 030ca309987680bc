/* The commands, in the order that --help lists them. Each is in the file of its name. */
#pragma once

#include "cli/cli.h"

/* clang-format off */
#define FOR_EACH_COMMAND(X) \
	X(add) X(probe) X(trace) X(sym) X(where) X(funcs) X(lines) X(vars) X(type) X(check) X(diff) \
	X(callers) X(callees) X(decode) \
	X(list) X(id) X(rm) X(export) X(verify)
/* clang-format on */

#define DECLARE_COMMAND(name) extern const struct command name##_command;
FOR_EACH_COMMAND(DECLARE_COMMAND)
