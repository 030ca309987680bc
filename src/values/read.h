/*
 * What a probe does to get one value, as data. It is the same for every output format: a back end
 * turns it into its own text, or says why it cannot.
 */
#pragma once

#include "facts/operator.h"
#include "target/target.h"

enum chain_base {
	CHAIN_ZERO,
	CHAIN_REGISTER,       /* `reg`, when the probe fires */
	CHAIN_ENTRY_REGISTER, /* in a return probe: what `reg` held at the function's entry */
	CHAIN_RETVAL,         /* in a return probe: the register of the result */
	CHAIN_SYMBOL,         /* the run-time address of `symbol` */
	CHAIN_CURRENT,        /* the address of the running task's task_struct */
	CHAIN_COMPUTED,       /* the result of `arithmetic` */
};

/* An offset from a pointer. */
struct access {
	int64_t offset;
	bool is_user;    /* the sum is an address in user memory */
	bool is_per_cpu; /* this CPU's offset is added too, as this_cpu_ptr does */
};

/*
 *     x = base
 *     x = *(void **)(x + loads[i].offset)      for each load
 *     x = x + last.offset
 */
struct pointer_chain {
	enum chain_base base : 8;
	uint16_t reg; /* a DWARF number */
	uint32_t load_count;
	union {
		struct image_place symbol;
		const struct arithmetic *arithmetic;
	};
	const struct access *loads;
	struct access last;
};

/* What the bits that were read stand for. */
enum read_format {
	READ_UNTYPED, /* a register whose C type is not known */
	READ_UNSIGNED,
	READ_SIGNED,
	READ_HEX,
	READ_CHAR,
	READ_SYMBOL,  /* an address, shown as SYM+OFF */
	READ_SYMSTR,  /* the same, recorded as a string */
	READ_DENTRY,  /* a struct dentry *, shown as its name */
	READ_FILE,    /* a struct file *, shown as its name */
	READ_STRING,  /* the characters at x; in an array, those that each element points at */
	READ_USTRING, /* the same, with the characters in user memory */
};

struct read {
	struct pointer_chain chain;
	bool in_memory; /* x is the address of the value, not the value */
	enum read_format format : 8;
	uint8_t size; /* bytes of the number, or of each element; 0 for a single string */
	/*
	 * Unless `bit_size` is 0, the value is that many bits of the number, from `bit_offset`
	 * above its least significant one, in either byte order.
	 */
	uint8_t bit_offset;
	uint8_t bit_size;
	uint32_t count; /* of an array's elements; 0 if it is not an array */
};

/* Each operand is one number, which is extended to 64 bits as its format says. */
struct arithmetic {
	enum operator_kind op;
	struct read left, right;
};

/* A chain that starts at the result, in `arena`. */
struct pointer_chain chain_of_arithmetic(enum operator_kind op, struct read left, struct read right,
                                         struct arena *arena);
struct read read_of_constant(uint64_t value);
/* Copies all that the read points at into `arena`. */
void read_keep(struct read *read, struct arena *arena);

/* As the kernel's fetch syntax has it: "u32", "string". NULL for READ_UNTYPED. */
const char *read_type_name(enum read_format format, unsigned size);

static inline bool is_integer_width(uint64_t bits)
{
	return bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

static inline bool chain_is_constant(const struct pointer_chain *chain)
{
	return chain->base == CHAIN_ZERO && !chain->load_count;
}

/* Its value is then chain.last.offset, with the sign extended if the format is signed. */
static inline bool read_is_constant(const struct read *read)
{
	return chain_is_constant(&read->chain) && !read->in_memory;
}

static inline bool read_is_string(const struct read *read)
{
	return read->format == READ_STRING || read->format == READ_USTRING;
}

/* One of its loads, or with `load_count` its last access. */
static inline struct access chain_access(const struct pointer_chain *chain, size_t index)
{
	return index == chain->load_count ? chain->last : chain->loads[index];
}

/* Adds to x, wrapping as addresses do. */
static inline void chain_add(struct pointer_chain *chain, int64_t bytes)
{
	chain->last.offset = (int64_t)((uint64_t)chain->last.offset + (uint64_t)bytes);
}
