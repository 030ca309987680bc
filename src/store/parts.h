/* The rows and chunks of many images, written or deleted together inside a transaction. */
#pragma once

#include "base/map.h"
#include "store/cached_image.h"

/* For each part of an image, the facts that it is to be taken from; or NULL. */
struct part_sources {
	struct cached_image *image;
	const struct image_facts *facts[MAX_PARTS];
	uint64_t outdated; /* a bit for each of those parts that is already stored */
};
typedef VEC(struct part_sources) part_sources_vec;

/* Their rows and chunks, and their own rows in table `part`. */
void insert_parts(struct cache *cache, part_sources_vec sources);
/* Those of the sources that are not stored; with `repairs`, also those that are stored wrong. */
void insert_types(struct cache *cache, part_sources_vec sources, bool repairs);
/* Sorts them in place. */
void insert_type_records(struct cache *cache, type_record_vec records);

/* Deletes what is `outdated`. The chunks' blobs stay, and are added to the set `released`. */
void delete_parts(struct cache *cache, part_sources_vec sources, struct map *released);
/* Gives another release id to the rows that are searched by name. */
void move_named_rows(const struct cached_image *image, uint32_t release_id);

/* Replaces those that the image had. */
void write_sections(const struct cached_image *image, const section_vec *sections);
/* Deletes the releases that no image has any more. */
void delete_unused_releases(struct cache *cache);
