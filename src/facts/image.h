/* Everything that one file says about its build-id: what index/ makes and store/ keeps. */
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
	const char *arch;    /* as struct arch names it */
	const char *release; /* from the banner or vermagic; NULL if the file lacks it */
	const char *name;    /* a module's, with '_' for '-'; "vmlinux" for a kernel */
	const char *banner;  /* a kernel's banner or a module's vermagic, whole; or NULL */
	/*
	 * How good a source the file is for each part; 0 if it has none. Ranks go up in tens, which
	 * leaves room for new sources. Without PART_MODULE_INFO, `name` is a guess from the path.
	 */
	uint8_t ranks[MAX_PARTS];
	uint8_t versions[MAX_PARTS]; /* of the indexer, for each part that has a rank */
};

/* Whether `offered` should replace the part in `stored`: by its rank, and then by its version. */
static inline bool has_better_part(const struct identity *offered, const struct identity *stored,
                                   enum part part)
{
	if (offered->ranks[part] != stored->ranks[part])
		return offered->ranks[part] > stored->ranks[part];
	return offered->ranks[part] && offered->versions[part] > stored->versions[part];
}

static inline bool has_any_better_part(const struct identity *offered,
                                       const struct identity *stored)
{
	for (unsigned part = 0; part < MAX_PARTS; part++)
		if (has_better_part(offered, stored, part))
			return true;
	return false;
}

/* Whether the part is there, and was not made by an older indexer than this program's. */
static inline bool has_current_part(const struct identity *identity, enum part part)
{
	return identity->ranks[part] && identity->versions[part] >= indexer_version(part);
}

static inline bool identity_has(const struct identity *identity, enum fact fact)
{
	const struct fact_source *source = fact_source(fact);

	return rank_suffices(source, identity->ranks[source->part]) &&
	       identity->versions[source->part] >= source->version;
}

/* The order of an image's symbols: by name, then place. */
static inline int compare_symbols_by_name(const void *a, const void *b)
{
	const struct symbol *x = a, *y = b;

	return strcmp(x->name, y->name) ?: COMPARE(x->place, y->place);
}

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

/* What follows the last slash. */
static inline const char *source_file_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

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
	uint64_t inline_count;

	type_record_vec types; /* all that the chunks lead to, once each, in no order */
};
