/*
 * C types, keyed by their content and shared by all images.
 *
 * A named struct, union or enum is always referred to through a TYPE_TAG, which holds its name
 * alone. That cuts every cycle, and makes a declaration and a definition the same reference. Each
 * image lists the definitions that its tags have.
 */
#pragma once

#include "base/buffer.h"
#include "base/vec.h"

typedef uint64_t type_id;

#define VOID_TYPE ((type_id)0)

/* Stored. */
enum type_kind {
	TYPE_VOID = 0,
	TYPE_INTEGER = 1,
	TYPE_FLOAT = 2,
	TYPE_POINTER = 3,
	TYPE_ARRAY = 4, /* one dimension */
	TYPE_STRUCT = 5,
	TYPE_UNION = 6,
	TYPE_ENUM = 7,
	TYPE_TAG = 8,
	TYPE_TYPEDEF = 9,
	TYPE_CONST = 10,
	TYPE_VOLATILE = 11,
	TYPE_RESTRICT = 12,
	TYPE_ATOMIC = 13,
	TYPE_FUNCTION = 14, /* `target` is its result, `members` its parameters */
	TYPE_FOREIGN = 15,  /* not C */
	TYPE_KIND_COUNT
};

/* Stored. */
enum type_flag {
	TYPE_IS_SIGNED = 1, /* integers and enums */
	TYPE_IS_CHAR = 2,
	TYPE_IS_BOOL = 4,
	TYPE_IS_VARIADIC = 8,
	TYPE_HAS_LENGTH = 16, /* arrays */
	TYPE_IS_PERCPU = 32,  /* pointers that have the type tag of __percpu */
};

struct member {
	const char *name; /* "" for an anonymous one */
	type_id type;
	uint64_t bit_offset; /* as DW_AT_data_bit_offset counts, whatever the DWARF used */
	uint32_t bit_size;   /* 0 unless a bitfield */
};

/* An enum's members are its constants. A signed one's value has its sign extended. */
static inline uint64_t enumerator_bits(const struct member *enumerator)
{
	return enumerator->bit_offset;
}

/* In a corrupt cache types can form a cycle, so every walk must be bounded. */
struct type {
	enum type_kind kind;
	enum type_kind tagged; /* of a tag: struct, union or enum */
	unsigned flags;
	const char *name; /* "" if it has none */
	uint64_t size;  /* bytes; an array's number of elements; 0 for tags, typedefs, qualifiers */
	uint64_t scope; /* keeps apart same-name tags that are local to functions; else 0 */
	type_id target;
	VEC(struct member) members;
};

/* A type as it is stored. */
struct type_record {
	type_id id;
	struct bytes packed; /* not compressed */
};
typedef VEC(struct type_record) type_record_vec;

/* One definition that a tag has in an image. */
struct tag_definition {
	type_id type;
	/*
	 * The units that define it, ascending. Listed only where it matters: when the image has
	 * several definitions of this tag, or of one that a member's type leads to.
	 */
	u32_vec units;
};
typedef VEC(struct tag_definition) tag_definition_vec;

bool definition_lists_unit(const struct tag_definition *definition, uint32_t unit);

/* A definition's id starts with the same bits as its tag's, so sorted ids are an index by tag. */
#define TAG_PREFIX_SHIFT 40

enum type_kind type_record_kind(struct type_record record);
/* Whether it is a named struct, union or enum: what a tag stands for. */
bool type_record_is_definition(struct type_record record);

void type_pack(const struct type *type, struct buffer *out);
/* The id of a packed type, which is never VOID_TYPE. */
type_id type_identify(const struct type *type, struct bytes packed);
/* NULL if it is corrupt. The result points into `packed`. */
const struct type *type_unpack(struct bytes packed, struct arena *arena);
/* Appends the ids that a record refers to; false if it is corrupt or does not match its id. */
MUST_CHECK bool type_list_references(struct type_record record, u64_vec *references);
