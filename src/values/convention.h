/* The calling convention: where a function's arguments arrive, and where its result leaves. */
#pragma once

#include "values/context.h"

/*
 * Where a parameter of an out-of-line function is at its entry. NULL unless it is certain that the
 * compiler calls this copy as its prototype reads.
 */
const struct location *convention_location(const struct probe_context *context,
                                           const struct variable *parameter);

/* The result of the function, for a return probe. */
operand_vec convention_result(const struct probe_context *context, struct c_type type);

/* From 0; -1 if the register carries no argument. */
int argument_register_index(const struct arch *arch, unsigned dwarf_number);
