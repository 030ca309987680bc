/* Source functions, and the copies of their code. Ids count from 0 within one image. */
#pragma once

#include "facts/place.h"

#define NO_FILE UINT32_MAX
#define NO_PARENT UINT32_MAX

/* A Rust function's name is its path, as in kernel::time::ktime_get. */
#define RUST_PATH_SEPARATOR "::"

struct source_file {
	const char *path;   /* as the compiler saw it, without its working folder, "." or "x/.." */
	const uint8_t *md5; /* 16 bytes, or NULL */
	struct bytes functions; /* the ids of those that it defines, as varint deltas */
};

/* One function of the source. Every unit's copy of a header's function is the same one. */
struct function {
	const char *name;
	uint32_t file; /* of its definition, or NO_FILE */
	uint32_t line;
};

/* One copy of a function's code: out of line, or inlined into another. */
struct instance {
	uint32_t function;
	uint32_t parent; /* the index of the instance that it is inlined into, or NO_PARENT */
	place_t entry;   /* may lie outside the ranges */
	const struct range *ranges; /* in the compiler's order; some may be empty */
	uint32_t range_count;
	uint32_t entry_view; /* DW_AT_GNU_entry_view */
	uint32_t call_file;
	uint32_t call_line;
	/* Its call site is the function's own definition, which is how gcc describes a .part. */
	bool called_from_definition;
};

/* A further entry of an inlined copy, where gcc duplicated its start for another path. */
struct duplicated_entry {
	uint32_t instance;
	place_t place;
	uint16_t view;
	bool is_ambiguous; /* it may belong to another copy of the function instead */
};
typedef VEC(struct duplicated_entry) duplicated_entry_vec;

/* An out-of-line function, clone or .part, with all that is inlined into it. */
struct body {
	uint32_t id;
	uint32_t unit;
	/* In preorder. The first is the body itself. */
	VEC(struct instance) instances;
};

struct unit {
	const char *path; /* of its main source file */
	const char *producer;
	u32_vec files; /* the unit's file numbers to the image's file ids */
};
