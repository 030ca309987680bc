/*
 * Which modules have a key in their chunks of an indexed kind (see CHUNK_IS_INDEXED), so that a
 * query need not ask each of a thousand modules. Kernels are not in it.
 */
#pragma once

#include "store/cached_image.h"

/* Appends to a heap vector the ids of the modules that may define a tag. No other does. */
void modules_defining(struct cache *cache, uint32_t release_id, type_id tag, u32_vec *ids);
/* The same for a key of a kind that has CHUNK_IS_INDEXED. */
void find_modules_with_key(struct cache *cache, uint32_t release_id, enum chunk_kind kind,
                           uint64_t key, u32_vec *ids);

/* Enters the keys of the chunks that are stored. One that is corrupt is left for `verify`. */
void module_index_add(struct cache *cache, cached_image_vec images);
void module_index_remove(struct cache *cache, cached_image_vec images);
/* Records corruption if it lacks a key that module_index_add would enter. */
void module_index_check(struct cache *cache, cached_image_vec images);
