/*
 * A system call's arguments. Its entry point takes a struct pt_regs, or on older kernels a `long`
 * for each; the names and types of the source are those of the function that this one calls.
 */
#pragma once

#include "values/names.h"

/* False if the site is not in a system call's entry point, or its prototype is not known. */
bool syscall_arguments(const struct probe_context *context, named_value_vec *arguments);
