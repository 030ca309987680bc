/* The insides of targets and images, for the files that implement target.h and rows.h. */
#pragma once

#include "base/map.h"
#include "store/builds.h"
#include "store/names.h"
#include "target/btf.h"
#include "target/rows.h"
#include "target/snapshot.h"

/* Forgetting less than this would only have the same chunks unpacked again. */
#ifndef KEPT_BYTES
#define KEPT_BYTES (2 << 20)
#endif

struct snapshot {
	struct cache *cache;
	/* Files that were named by path, in place of their cached images. May be NULL. */
	struct cache *scratch;
	string_vec only_functions; /* these two: see some_units.h */
	bool needs_all_units;
	struct arena arena;
	build_vec builds;
	VEC(struct target *) targets; /* all that were made, but for variants */
	target_vec chosen;
	struct string_map noted;
	VEC(struct error *) notes;
	size_t notes_taken;
};

/* One chunk, and all the keys that lead to it. */
struct chunk_span {
	uint64_t first;
	uint64_t last;
	void *unpacked; /* NULL before the first chunk, or if it is corrupt */
};

struct chunk_spans {
	VEC(struct chunk_span) sorted;
	struct chunk_span recent;
};

struct btf_state {
	enum btf_status status;
	const struct btf_header *header; /* if it is usable */
	uint32_t base_types;             /* these two are 0 unless it is split */
	uint32_t base_strings;
};

struct image_state {
	struct btf_state btf;
	const struct cached_image *cached;
	section_vec sections;
	struct symbol_group recent_kallsyms;          /* the last that image_kallsyms_at found */
	struct chunk_spans *chunks[CHUNK_KIND_LIMIT]; /* by chunk_number */
	struct map bodies;                            /* unpacked, by id */
};

/* What a module's name leads to in one target. */
struct module_choice {
	struct image *winner; /* NULL if there is none, or several */
	cached_image_vec members;
	cached_image_vec tied;              /* set if nothing tells which of these members wins */
	const struct cached_image *unbound; /* set if the best build may be another kernel's */
};

/* See name_list.h. */
struct name_list {
	struct cache *cache;
	enum name_table table;
	uint32_t release_id;
	struct buffer names;
};

struct target {
	struct snapshot *snapshot;
	struct build build;
	struct image *kernel;
	u32_vec release_ids; /* under which the cache has this build's names */
	image_vec pinned;    /* modules that -m named by path or build-id, which always win */
	image_vec selection;
	image_vec all_images;
	struct string_map images;        /* by build-id */
	struct string_map choices;       /* by module name */
	struct map types;                /* unpacked, by id, which tells the content in any image */
	struct map made_types;           /* by id: see target_make_type */
	struct string_map symbols;       /* the names that were looked up: see names.c */
	symbol_hit_vec recent_in_module; /* the last name that was looked up in one */
	struct map btf_references;       /* by type id: see btf_types.c */
	struct map owners;               /* by image id in the cache: see row_owner.h */
	struct map definers;             /* by tag: what target_modules_defining gave */
	VEC(struct map *) maps;          /* from target_new_map */
	VEC(struct name_list) name_lists;
	struct arena code_arena;               /* see target_forget_code */
	VEC(struct chunk_spans **) code_spans; /* the images' pointers into it */
	struct arena body_arena;               /* see target_forget_bodies */
	image_vec with_bodies;                 /* the images that have some in it */
	image_vec modules;
	target_vec variants; /* from target_with_module */
	struct arena arena;
	bool has_own_arena; /* since target_reset; else it uses the snapshot's */
	bool has_modules;
	bool is_from_clang; /* by the kernel's banner */
};

int compare_image_pointers(const void *a, const void *b);

struct target *target_new(struct snapshot *snapshot, const struct build *build);
void target_free(struct target *target);
struct image *target_image(struct target *target, const struct cached_image *cached);
/* An image without facts or build-id, for a module that this kernel lacks. */
struct image *target_absent_module(struct target *target, const char *name);
/* NULL if there is none of that name. */
struct image *target_pinned_module(struct target *target, const char *name);

/* A key in the chunks of a kind that the index of modules covers. */
struct module_key {
	enum chunk_kind kind;
	uint64_t key;
};

/* The modules that may have one of these keys, by name. All others have none. */
image_vec target_modules_with_keys(struct target *target, const struct module_key *keys,
                                   size_t count);

const struct module_choice *target_module_choice(struct target *target, const char *name);
/* NULL unless the name is ambiguous. */
MUST_CHECK struct error *module_choice_error(struct target *target,
                                             const struct module_choice *choice);
/* "RELEASE" or "RELEASE MODULE", with a build-id where the release is the target's own. */
const char *describe_elsewhere(struct target *target, const struct cached_image *cached);

/* Takes the error, and keeps it for snapshot_next_note unless an equal one was kept before. */
void snapshot_note(struct snapshot *snapshot, struct error *error);

static inline struct cache *image_cache(const struct image *image)
{
	return image->state->cached->cache;
}
