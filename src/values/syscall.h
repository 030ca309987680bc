/*
 * A system call's arguments. Its entry point takes a struct pt_regs, or on older kernels a `long`
 * for each; the names and types of the source are those of the function that this one calls.
 */
#pragma once

#include "values/names.h"

/*
 * Appends them if the site is a system call's entry point whose prototype is known. Returns whether
 * they replace the parameters of the site's function.
 */
bool syscall_arguments(const struct probe_context *context, named_value_vec *arguments);
