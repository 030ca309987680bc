/* The kernel's syntax for one argument of a definition, and its limits. */
#pragma once

#include "kernel/features.h"
#include "kernel/refusal.h"

enum {
	MAX_EVENT_NAME = 63, /* groups too */
	MAX_FIELD_NAME = 32,
	MAX_ARGUMENT_TEXT = 63, /* FETCH:TYPE */
	MAX_ARGUMENTS = 128,
	MAX_ARRAY_LENGTH = 64,
	MAX_DEFINITION = 4094,
};

struct fetch_context {
	struct kernel *kernel;
	bool is_return;
	bool is_entry; /* the probe is on a function's entry */
};

/* The kernel's verdict on "FETCH" or "FETCH:TYPE". Sets `why`, a static text, if it refuses. */
enum refusal kernel_check_fetch(struct fetch_context context, const char *text, const char **why);

/* Whether the kernel keeps this field name for itself. */
bool is_reserved_field(const char *name);
