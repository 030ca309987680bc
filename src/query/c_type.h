/* Types as C sees them: through typedefs and qualifiers, and from a tag to its definition. */
#pragma once

#include "target/debug.h"

enum {
	MAX_TYPE_DEPTH = 64 /* stops a walk through a cycle of corrupt types */
};

/* A type and the unit that uses it, which decides what a tag such as `struct x` means. */
struct c_type {
	struct image *image;
	uint32_t unit; /* or NO_UNIT */
	type_id id;
};
typedef VEC(struct c_type) c_type_vec;

static inline struct c_type c_type_with_id(struct c_type context, type_id id)
{
	context.id = id;
	return context;
}

/* The type without typedefs and qualifiers. It may be a tag that has no definition. */
const struct type *c_type_bare(struct c_type type);
/* What a pointer points at, or an array holds. */
struct c_type c_type_target(struct c_type type);
struct c_type c_type_pointer_to(struct c_type type);
/* `struct NAME`, as the code of `scope` sees it. */
struct c_type c_type_of_struct(struct c_type scope, const char *name);

/* For messages: its unit's source file if that is known, else its image's name. */
const char *c_type_origin(struct c_type type);

/* The definitions that a type may stand for: itself unless it is a tag, and none if undefined. */
c_type_vec c_type_definitions(struct c_type type, struct arena *arena);
/* A tag's definition, or one of several that agree in size and sign; else the bare tag. */
struct c_type c_type_defined(struct c_type type);
/* Whether it is anything but a tag that no cached file defines. */
bool c_type_is_defined(struct c_type type);
/* In bytes; false if that is unknown. */
bool c_type_size(struct c_type type, uint64_t *size);

/* Whether it is a struct or a union, or the tag of one. */
bool type_has_members(const struct type *bare);
bool type_is_enum(const struct type *bare);

/* What a number of `size` bytes keeps of a value. */
static inline uint64_t low_bytes(uint64_t value, uint64_t size)
{
	return size < sizeof(value) ? value & ((UINT64_C(1) << 8 * size) - 1) : value;
}

struct c_member {
	const char *name;
	struct c_type type;
	uint64_t bit_offset;
	uint32_t bit_size; /* 0 unless a bitfield */
};
typedef VEC(struct c_member) c_member_vec;

enum member_search {
	MEMBER_FOUND,
	MEMBER_ABSENT,
	MEMBER_UNDEFINED, /* the struct is only declared */
	MEMBER_AMBIGUOUS, /* several structs have that name, and differ */
};

/* This and c_type_members look into anonymous structs and unions. */
enum member_search c_type_member(struct c_type type, const char *name, struct arena *arena,
                                 struct c_member *member);
/* The members of its first definition. */
c_member_vec c_type_members(struct c_type type, struct arena *arena);

/* "struct", "const" and the like; "" for a kind that has none. */
const char *type_keyword(enum type_kind kind);
/* As the source would declare it: "int (*name)(void)". `name` may be "". */
const char *c_type_declaration(struct c_type type, const char *name, struct arena *arena);
