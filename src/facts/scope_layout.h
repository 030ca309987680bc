/* The stored layout of a chunk of scopes, shared by scope_pack.c and scope_unpack.c. */
#pragma once

enum scope_stream {
	STREAM_TYPES,        /* each type id, once */
	STREAM_NAMES,        /* of the declarations */
	STREAM_DECLARATIONS, /* each distinct one, once: its type and flags */
	STREAM_LINES,        /* of the locals, as deltas */
	STREAM_SCOPES, /* the tree, with each variable's declaration and number of locations */
	STREAM_STARTS, /* of blocks and locations, as deltas from a nearby place */
	STREAM_SIZES,
	STREAM_VIEWS,
	STREAM_PIECES,
	STREAM_RANGES, /* a byte for each: see range_model.h. Cache format 1 lacks this stream */
	SCOPE_STREAM_COUNT
};

/* A declaration's flags, below its type. */
enum {
	IS_PARAMETER = 1,
	IS_DECLARATION = 2,
	IS_EXTERNAL = 4,
	TYPE_SHIFT = 3
};

/* A scope's flags, below its number of variables. */
enum {
	IS_BLOCK = 1,
	IS_VARIADIC = 2,
	HAS_OWN_CONVENTION = 4,
	VARIABLE_COUNT_SHIFT = 3
};

/* A location that is a whole register is the one byte WHOLE_REGISTER + its number. */
enum {
	WHOLE_REGISTER = 0x80
};

/* Any other is its number of pieces, and for each of them its base with these flags. */
enum {
	BASE_MASK = 0x0f,
	HAS_COMPUTATION = 0x0f, /* stands for the base; an operator and two pieces follow */
	IN_MEMORY = 0x10,
	HAS_SIZE = 0x20,
	HAS_LOADS = 0x40,
	HAS_BITS = 0x80
};
