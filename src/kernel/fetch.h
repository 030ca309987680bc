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
	MAX_RECORD_SIZE = 3072, /* all fields of an event together */
};

struct fetch_context {
	struct kernel *kernel;
	bool is_return;
	bool is_entry; /* the probe is on a function's entry */
	/*
	 * The line's [MOD:]SYM, by which a kernel with BTF arguments finds parameters and the type
	 * of $retval. NULL finds none.
	 */
	const char *symbol;
};

/* The kernel's verdict on "FETCH" or "FETCH:TYPE". Sets `why`, a static text, if it refuses. */
enum refusal kernel_check_fetch(struct fetch_context context, const char *text, const char **why);

/* What an argument records. Sites that share an event must agree on it. */
struct field_type {
	const char *name; /* static: "u32", for a bitfield of that size too */
	uint8_t size;     /* the bytes that one element takes in the record */
	uint8_t count;    /* of an array's elements; else 0 */
};

/* kernel_check_fetch, which also gives the type. */
enum refusal kernel_parse_fetch(struct fetch_context context, const char *text,
                                struct field_type *type, const char **why);

/* Whether the type is %pd or %pD, which the kernel rewrites as loads and a string. */
bool is_path_fetch(const char *text);
/* Writes that as snprintf does. */
size_t expand_path_fetch(const char *text, char *out, size_t size);

/* Whether the kernel keeps this field name for itself. */
bool is_reserved_field(const char *name);
