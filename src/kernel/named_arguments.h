/*
 * What a kernel's BTF says of a function, for arguments that are given by name. Where the cache
 * lacks the BTF itself, the answers come from the DWARF that it was made from.
 */
#pragma once

#include "facts/variable.h"
#include "kernel/features.h"
#include "kernel/refusal.h"

enum btf_presence {
	BTF_ABSENT, /* assembly, a clone, an alias, or a name with a module prefix */
	BTF_PRESENT,
	BTF_UNKNOWN, /* the cache has neither BTF nor DWARF of it */
};

struct btf_function {
	enum btf_presence presence;
	struct image *image;
	const struct variable *parameters;
	size_t parameter_count;
	bool is_variadic;
	type_id result;
};

/* btf_find_func_proto. `symbol` may be NULL. */
struct btf_function btf_find_function(struct kernel *kernel, const char *symbol);

struct btf_value {
	struct image *image; /* NULL: the value has no type */
	type_id type;
	uint32_t bit_size; /* 0 unless a bitfield */
	uint32_t bit_offset;
};

/* parse_btf_field: follows "a.b->c" from a pointer, and adds one to `loads` for each. */
enum refusal btf_follow_members(struct btf_value *value, char *path, unsigned *loads,
                                const char **why);

/* The same from a struct that has been loaded already. */
enum refusal btf_enter_members(struct btf_value *value, char *path, unsigned *loads,
                               const char **why);

/* query_btf_struct. Unless it is present, `value` is left without a type. */
enum btf_presence btf_find_struct(struct kernel *kernel, const char *name, struct btf_value *value);
/* parse_btf_casttype: whether a pointer to the member "a.b" can lead back to its struct. */
enum refusal btf_check_container(struct btf_value container, char *path, const char **why);

/* fetch_type_from_btf_type; NULL leaves the default. */
const char *btf_field_type(const struct btf_value *value);

enum btf_string {
	BTF_NOT_STRING,
	BTF_CHAR_ARRAY,
	BTF_CHAR_POINTER
};

enum btf_string btf_string_kind(const struct btf_value *value);
