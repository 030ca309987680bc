/*
 * The facts of one compilation unit. Units are read in parallel, so files, functions and bodies
 * have per-unit numbers here; assemble.c turns those into the image's ids.
 */
#pragma once

#include "facts/image.h"
#include "facts/label.h"
#include "facts/line_pack.h"

struct unit_file {
	struct source_file file;
	uint64_t hash; /* of its path */
};

struct unit_function {
	struct function function;
	uint64_t hash;
	uint64_t position; /* of its declaration, from source_position */
};

struct unit_entry {
	uint32_t body;
	struct duplicated_entry entry;
};

struct unit_span {
	uint32_t file;
	struct line_span span;
};

/* A global that other units can name. */
struct unit_external {
	uint64_t hash; /* of its name */
	uint64_t key;  /* global_name_key */
	bool is_definition;
};

struct unit_facts {
	struct unit unit; /* `files` is filled when the ids are known */
	VEC(struct unit_file) files;
	VEC(struct unit_function) functions;
	VEC(struct body) bodies;
	VEC(struct unit_entry) duplicated_entries;
	label_vec labels;
	VEC(struct unit_span) spans;
	VEC(struct unit_external) externals;
	struct bytes globals;   /* a chunk of scopes, until join_globals; empty if it has none */
	u64_vec definitions;    /* of tags, typedefs and unnamed enums */
	chunk_vec chunks;       /* the key of a CHUNK_SCOPES is a body's number in this unit */
	const char *problem;    /* what is wrong with its DWARF, or NULL */
	const char *split_file; /* the .dwo that holds its DWARF, or NULL */
};
