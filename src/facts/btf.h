/*
 * An image's BTF, in pages that a query can read one at a time. Type numbers and string offsets
 * stay as they are, because a module's split BTF refers to its kernel's by them, and the module
 * may be added first.
 */
#pragma once

#include "base/hash.h"
#include "facts/streams.h"
#include "facts/type.h"

/* The ranks of PART_BTF. Stored. */
enum btf_rank {
	BTF_KNOWN_ABSENT = 10, /* a whole module that has none */
	BTF_FROM_SECTION = 20,
	BTF_BESIDE_DWARF = 30, /* it leaves out some of what the DWARF tells */
};

/* As in the kernel's uapi/linux/btf.h, which may be older on the host. Stored. */
enum btf_kind {
	BTF_OTHER = 0, /* void, or a kind that says nothing about values */
	BTF_INT = 1,
	BTF_PTR = 2,
	BTF_ARRAY = 3,
	BTF_STRUCT = 4,
	BTF_UNION = 5,
	BTF_ENUM = 6,
	BTF_FWD = 7,
	BTF_TYPEDEF = 8,
	BTF_VOLATILE = 9,
	BTF_CONST = 10,
	BTF_RESTRICT = 11,
	BTF_FUNC = 12,
	BTF_FUNC_PROTO = 13,
	BTF_VAR = 14,
	BTF_DATASEC = 15,
	BTF_FLOAT = 16,
	BTF_DECL_TAG = 17,
	BTF_TYPE_TAG = 18,
	BTF_ENUM64 = 19, /* stored as BTF_ENUM */
	BTF_KIND_COUNT
};

/* Stored. The first three are an INT's encoding. */
enum btf_flag {
	BTF_IS_SIGNED = 1,
	BTF_IS_CHAR = 2,
	BTF_IS_BOOL = 4,
	BTF_DECLARES_UNION = 8, /* a FWD; without this or the next, it declares a struct */
	BTF_DECLARES_ENUM = 16,
	BTF_IS_PER_CPU = 32, /* a kernel's VAR */
};

/* A member, parameter or enumerator. An INT has one if it stands for a bitfield. */
struct btf_member {
	uint32_t name;
	uint32_t type;
	uint32_t bit_size; /* 0 unless a bitfield */
	uint64_t value;    /* a bit offset, or an enumerator's value */
};

struct btf_type {
	enum btf_kind kind : 8;
	uint8_t flags;
	uint32_t name; /* an offset in the strings; 0 if it has none */
	/* Bytes; an array's number of elements; a FUNC's unit, from 1, or 0 if they are sorted. */
	uint32_t size;
	uint32_t type; /* the number of the type that it refers to; 0 is void */
	VEC(struct btf_member) members;
};
typedef VEC(struct btf_type) btf_type_vec;

enum {
	BTF_SAMPLED_NAMES = 8
};

/* Split BTF does not name its base. This is what it implies about it. */
struct btf_base {
	uint32_t strings_size; /* 0 if it could not be worked out */
	uint32_t least_types;
	uint32_t most_types;
	uint32_t names[BTF_SAMPLED_NAMES]; /* a string starts at each of these offsets */
};

/* CHUNK_BTF_HEADER. Missing if the image's BTF could not be read. */
struct btf_header {
	uint32_t type_count; /* its own, without void */
	uint32_t strings_size;
	bool is_split;
	bool has_signed_enums; /* BTF has no sign for enums before Linux 6.0 */
	bool is_from_clang;
	struct btf_base base; /* if it is split */
};

/* CHUNK_BTF_TYPES. The key is the index of the first among the image's own types. */
struct btf_type_page {
	uint64_t first;
	btf_type_vec types;
};

/* CHUNK_BTF_STRINGS: whole strings. The key is the offset of the first in the image's own. */
struct btf_string_page {
	uint64_t first;
	struct bytes bytes; /* ends with a NUL */
};

/*
 * CHUNK_BTF_NAMES is a table (facts/table_pack.h) from this key to a type's index. A module's name
 * that is among its kernel's strings cannot be hashed, and has the key BTF_NAME_IN_BASE.
 */
static inline uint64_t btf_name_key(const char *name)
{
	return 1 + (hash_string(name) >> 44);
}

/*
 * CHUNK_BTF_TAGS lists a module's tags, typedefs and enumerators, for the index of modules. A key
 * is typedef_key or enumerator_key, or else this, for a name at an offset in the kernel's strings.
 */
static inline uint64_t btf_base_tag_key(uint32_t offset)
{
	return (UINT64_MAX >> TAG_PREFIX_SHIFT) + 1 + offset;
}

enum {
	BTF_NAME_IN_BASE = 0,
	MAX_SYSCALL_PARAMETERS = 6
};

/* One struct syscall_metadata. */
struct syscall_metadata {
	const char *name; /* without "sys_" */
	size_t count;
	const char *types[MAX_SYSCALL_PARAMETERS]; /* as C source */
	const char *names[MAX_SYSCALL_PARAMETERS];
};
/* CHUNK_BTF_SYSCALLS */
typedef VEC(struct syscall_metadata) syscall_metadata_vec;

/* These append to a heap vector. `strings` must end with a NUL, or be empty. */
void btf_header_pack(const struct btf_header *header, struct chunk_writer *writer,
                     chunk_vec *chunks);
void btf_types_pack(const btf_type_vec *types, struct chunk_writer *writer, chunk_vec *chunks);
void btf_strings_pack(struct bytes strings, struct chunk_writer *writer, chunk_vec *chunks);
void syscalls_pack(const syscall_metadata_vec *syscalls, struct chunk_writer *writer,
                   chunk_vec *chunks);

chunk_unpacker btf_header_unpack, btf_types_unpack, btf_strings_unpack, syscalls_unpack;
