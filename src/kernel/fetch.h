/* The kernel's syntax for one argument of a definition, and its limits. */
#pragma once

#include "kernel/features.h"
#include "kernel/naming.h"

enum {
	MAX_EVENT_NAME = 63, /* groups too */
	MAX_FIELD_NAME = 32,
	MAX_ARGUMENTS = 128,
	MAX_ARRAY_LENGTH = 64,
	MAX_DEFINITION = 4094,
};

#define ARRAY_TOO_LONG "it is a long array: name an element, or cast it to TYPE[N]"

/* What the kernel knows of a probe while it parses the arguments. */
struct fetch_context {
	struct kernel *kernel;
	enum probe_kind kind;
	bool is_entry; /* the probe is on a function's entry */
	/*
	 * The line's [MOD:]SYM, by which a kernel with BTF arguments finds parameters and the type
	 * of $retval. NULL finds none.
	 */
	const char *symbol;
};

/* For a line whose place is `anchor`. That resolves to `point`, which has no image if unknown. */
struct fetch_context kernel_fetch_context(struct kernel *kernel, struct anchor anchor,
                                          struct probe_point point, struct arena *arena);

/* What an argument records. */
struct field_type {
	const char *name; /* static: "u32", for a bitfield of that size too */
	uint8_t size;     /* the bytes that one element takes in the record */
	uint8_t count;    /* of an array's elements; else 0 */
};

/* trace_probe_compare_arg_type: the probes of one event must agree on each field. */
bool same_field_type(struct field_type a, struct field_type b);
/* Continues a hash that is equal for lists of fields that agree, in names and types. */
uint64_t hash_field(const char *name, struct field_type type, uint64_t hash);
bool field_type_is_string(struct field_type type);
bool field_type_is_signed(struct field_type type);

struct parsed_fetch {
	struct field_type type;
	bool reads_symbol;          /* it has an @SYM */
	struct image *symbol_image; /* in which the kernel finds that; NULL if it is not cached */
};

/* The kernel's verdict on "FETCH" or "FETCH:TYPE". Sets `why`, a static string, if it refuses. */
enum refusal kernel_parse_fetch(const struct fetch_context *context, const char *text,
                                struct parsed_fetch *parsed, const char **why);
/* The same for the two halves. `type` may be NULL. */
enum refusal kernel_parse_typed_fetch(const struct fetch_context *context, const char *fetch,
                                      const char *type, struct parsed_fetch *parsed,
                                      const char **why);

/* Whether the type is %pd or %pD, which the kernel rewrites as loads and a string. */
bool is_path_fetch(const char *text);
/* Writes that as snprintf does. */
size_t expand_path_fetch(const char *text, char *out, size_t size);

/* Whether the kernel keeps this field name for itself. */
bool is_reserved_field(const char *name);
