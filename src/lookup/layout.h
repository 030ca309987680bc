/* A type as `dbgidx type` shows it: its members with their offsets and holes, or its constants. */
#pragma once

#include "query/enumerators.h"

/* Unused bits. Those that share a bitfield's storage unit count apart from whole bytes. */
struct hole {
	uint64_t bytes;
	uint64_t bits;
};

typedef struct layout_vec layout_vec;
struct layout_vec {
	struct layout *items;
	size_t count;
	size_t capacity;
};

/* A whole type, or one member. */
struct layout {
	const char *name; /* "" for an anonymous member */
	struct c_type type;
	const char *c_type;      /* "int (*)(void)" */
	const char *declaration; /* the same with the name in it */
	bool has_size;
	uint64_t size; /* of a bitfield, its declared type's: that is its storage unit */
	/* From the start of the outermost struct. A bitfield's is that of its aligned unit. */
	uint64_t offset;
	uint32_t bit_offset; /* within that unit, as DW_AT_data_bit_offset counts */
	uint32_t bit_size;   /* 0 unless a bitfield */
	struct hole hole;    /* after it; for a struct's last member, the padding */

	/* TYPE_STRUCT, TYPE_UNION or TYPE_ENUM if one of the two lists is spelled out; else 0. */
	enum type_kind body;
	layout_vec members;
	enumerator_vec constants;
};

/* With the members or constants of the type, through typedefs and tags. */
struct layout layout_of_type(struct c_type type, const char *name, struct arena *arena);
/* A member's own members are spelled out only where its struct or union has no tag. */
struct layout layout_of_member(const struct c_member *member, struct arena *arena);

/* Whether they would be shown alike. */
bool layouts_agree(const struct layout *a, const struct layout *b);

/* The members that C can name in it: those of anonymous members stand in their place. */
layout_vec named_members(const struct layout *layout, struct arena *arena);

struct hole_totals {
	uint64_t holes, bytes;
	uint64_t bit_holes, bits;
	struct hole padding;
};

/* Between its own members, not within them. */
struct hole_totals count_holes(const struct layout *layout);
