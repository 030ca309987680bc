/* The commands. Each is in the file of its name, callers and callees in calls.c. */
#pragma once

#include "cli/cli.h"

extern const struct command add_command, callees_command, callers_command, check_command,
	decode_command, diff_command, export_command, funcs_command, id_command, lines_command,
	list_command, probe_command, rm_command, sym_command, trace_command, type_command,
	vars_command, verify_command, where_command;
