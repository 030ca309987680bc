/* Source functions, and where their code went. Ids count from 0 within one image. */
#pragma once

#include "facts/place.h"

#define NO_FILE UINT32_MAX
#define NO_PARENT UINT32_MAX

struct source_file {
	const char *path;   /* as the compiler saw it, without its working folder, "." or "x/.." */
	const uint8_t *md5; /* 16 bytes, or NULL */
	struct bytes functions; /* those that it defines: varints, each added to the id before */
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
	const struct range *ranges; /* in the compiler's order; may be empty ones, or none */
	uint32_t range_count;
	uint32_t entry_view; /* which of the source positions at `entry` is the entry */
	uint32_t call_file;
	uint32_t call_line;
	/* Its call site is the function's own name, as gcc marks a piece that it split off. */
	bool called_from_definition;
};

/* An out-of-line function, clone or split piece, with all that is inlined into it. */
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
