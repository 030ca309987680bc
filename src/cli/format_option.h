/* The formats of `probe`, and what each can carry. `vars` takes them too. */
#pragma once

#include "plan/plan.h"

enum format {
	FORMAT_DEFAULT,
	FORMAT_KPROBE,
	FORMAT_JSON,
	FORMAT_SCRIPT,
	FORMAT_BOOTCONFIG,
	FORMAT_MATRIX,
	FORMAT_BPFTRACE,
	FORMAT_C,
	FORMAT_COUNT
};

/* Exits if there is none of that name. */
enum format format_named(const char *name);
const struct backend *format_backend(enum format format);

/* An error if the format would lose a part of a spec or an option, or is for fewer kernels. */
MUST_CHECK struct error *check_format(enum format format, const spec_vec *specs,
                                      const struct plan_options *options, size_t kernel_count);
