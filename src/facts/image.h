/* Everything that one file says about its build-id: what index/ makes and cache/ stores. */
#pragma once

#include "facts/chunk.h"
#include "facts/function.h"
#include "facts/symbol.h"
#include "facts/type.h"

/* Stored. */
enum image_kind {
	IMAGE_KERNEL = 0,
	IMAGE_MODULE = 1
};

/* What can be known of a file without indexing it. */
struct identity {
	const char *build_id; /* lower-case hex */
	enum image_kind kind;
	const char *arch; /* as struct arch names it */
	const char
		*release;   /* from the banner or the vermagic; NULL if this file lacks the bytes */
	const char *name;   /* a module's, with '_' for '-'; "vmlinux" for a kernel */
	const char *banner; /* a kernel's banner or a module's vermagic, whole; or NULL */
	/*
	 * How good this file's version of each part is; 0 if it has none. A part is replaced only
	 * by a better one. Without PART_MODULE_INFO, `name` is a guess from the file's name.
	 */
	uint8_t ranks[PART_COUNT];
};

/* The row by which a function is found from its name. */
struct function_row {
	struct function function;
	uint32_t id;
	struct bytes bodies; /* those that hold a copy of it: see facts/body_pack.h */
};

/* A body as it is stored. facts/body_pack.h has the form of its instances. */
struct body_row {
	uint32_t unit;
	place_t entry;
	struct bytes instances;
};

/* The row by which a source file is found from its last component. */
struct file_row {
	const char *path;
	uint32_t id;
	struct bytes line_chunks; /* those that have lines of it: see facts/line_pack.h */
};

/* All memory is the arena's: fill the vectors with vec_push_in. */
struct image_facts {
	struct arena arena;
	struct identity identity; /* `ranks` is 0 for each part that was not indexed */
	section_vec sections;
	chunk_vec chunks; /* of every part, sorted by kind, then key */
	string_vec notes; /* for the user: what this file lacks, and what follows from that */

	symbol_vec symbols; /* PART_SYMBOLS; sorted by name (strcmp), then place */

	/* PART_DWARF */
	VEC(struct function_row) functions; /* sorted by name, then id */
	VEC(struct body_row) bodies;        /* by id */
	VEC(struct file_row) files;         /* by id */
	type_record_vec types;              /* each that the image uses, once, in no order */
	uint64_t inline_count;
};
