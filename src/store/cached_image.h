/* The rows of table `image`: one cached kernel or module each. Results are the arena's. */
#pragma once

#include "store/transaction.h"

struct cached_image {
	struct cache *cache;
	uint32_t id; /* in that cache; never part of the output */
	uint32_t release_id;
	struct identity identity;
	uint64_t symbol_count;
	uint64_t function_count;
	uint64_t inline_count;
};
typedef VEC(struct cached_image *) cached_image_vec;

/* The digits that select a build-id by its start. */
enum {
	MIN_BUILD_ID_PREFIX = 8
};

/* NULL, and corruption is recorded, if there is none. */
struct cached_image *cached_image_by_id(struct cache *cache, struct arena *arena, uint32_t id);
/* NULL if there is none. */
struct cached_image *cached_image_by_build_id(struct cache *cache, struct arena *arena,
                                              const char *build_id);

/* These are sorted by release, arch, kind, name, then build-id. */
cached_image_vec cached_images(struct cache *cache, struct arena *arena);
cached_image_vec cached_kernels(struct cache *cache, struct arena *arena);
cached_image_vec cached_modules_named(struct cache *cache, struct arena *arena, const char *name);
/* Of that release, or of none. A NULL release takes those of any. */
cached_image_vec cached_modules_for(struct cache *cache, struct arena *arena, const char *release,
                                    const char *name);
/* Those last seen at an absolute path: several, if merged caches saw different ones. */
cached_image_vec cached_images_last_at(struct cache *cache, struct arena *arena, const char *path);
/* By a whole build-id or its first digits, in either case. None if `text` is neither. */
cached_image_vec cached_images_by_digits(struct cache *cache, struct arena *arena,
                                         enum image_kind kind, const char *text);

/*
 * Appends to a heap vector the ids of the images whose part may be too old or too poor for a fact.
 * An image that does not have the part at all is not found.
 */
void find_images_lacking(struct cache *cache, uint32_t release_id, enum fact fact, u32_vec *ids);
/* Whether some module has the part at exactly this rank. Never in a cache of format 1. */
bool has_module_of_rank(struct cache *cache, uint32_t release_id, enum part part, uint8_t rank);

/* Sorted: the names that at least `builds` images of that release, or of none, have. */
string_vec cached_image_names(struct cache *cache, struct arena *arena, const char *release,
                              unsigned builds);

/* Records that `what` ("a line table") of this image is corrupt. */
void cached_image_corrupt(const struct cached_image *image, const char *what);
/* Writes a part's row, with the rank and version that the image's identity has for it. */
void cached_image_write_part(const struct cached_image *image, enum part part, uint64_t digest);

/* Sorted. */
string_vec cached_image_paths(const struct cached_image *image, struct arena *arena);
section_vec cached_image_sections(const struct cached_image *image, struct arena *arena);

bool contains_image(cached_image_vec images, const struct cached_image *image);
/* Those of `builds` that no other of them has replaced at a path. */
cached_image_vec current_images(cached_image_vec builds, struct arena *arena);

/* Adds a line to the error's hint for each: its build-id, release, architecture and a path. */
MUST_CHECK struct error *error_list_images(struct error *error, cached_image_vec images);

/* "unknown" for NULL. */
const char *release_string(const char *release);
/* NULL is last. */
int compare_releases(const char *a, const char *b);
/* With '_' for '-', as the kernel has it. */
const char *module_name_of(struct arena *arena, const char *typed);
