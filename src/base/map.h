/*
 * Hash tables to a 64-bit value; { 0 } is empty. A value of 0 means that the key is absent, so
 * store a pointer, or an index plus one.
 */
#pragma once

#include "base/arena.h"

union map_value {
	uint64_t number;
	void *pointer;
};

struct map_entry {
	uint64_t key;
	union map_value value;
};

struct map {
	struct map_entry *entries;
	size_t capacity; /* a power of two */
	size_t count;
};

void map_grow(struct map *map);
/* Forgets the keys and keeps the memory. */
void map_clear(struct map *map);
void map_free(struct map *map);

static inline size_t map_hash(uint64_t key)
{
	return (key ^ key >> 32) * 0x9e3779b97f4a7c15 >> 32;
}

/* Starts to load the key's slot, for a look-up that comes later. */
static inline void map_prefetch(const struct map *map, uint64_t key)
{
	if (map->capacity)
		__builtin_prefetch(&map->entries[map_hash(key) & (map->capacity - 1)]);
}

static inline struct map_entry *map_probe(const struct map *map, uint64_t key)
{
	size_t mask = map->capacity - 1;

	for (size_t i = map_hash(key);; i++) {
		struct map_entry *entry = &map->entries[i & mask];
		if (entry->key == key || !entry->value.number)
			return entry;
	}
}

static inline union map_value map_get(const struct map *map, uint64_t key)
{
	return map->count ? map_probe(map, key)->value : (union map_value){ 0 };
}

/* The key's value, to be set if it is 0. The address holds until the next map_slot. */
static inline union map_value *map_slot(struct map *map, uint64_t key)
{
	if (unlikely(map->count >= map->capacity / 2))
		map_grow(map);

	struct map_entry *entry = map_probe(map, key);
	map->count += !entry->value.number;
	entry->key = key;
	return &entry->value;
}

/* For a map used as a set: true if the key is new. */
static inline bool map_add(struct map *map, uint64_t key)
{
	union map_value *value = map_slot(map, key);

	if (value->number)
		return false;
	value->number = 1;
	return true;
}

/* The same with string keys, which are borrowed and must outlive the map. */
struct string_map {
	struct map by_hash;
	struct string_map_entry *entries;
	size_t count;
	size_t capacity;
};

union map_value string_map_get(const struct string_map *map, const char *key);
union map_value *string_map_slot(struct string_map *map, const char *key);
/* For a map used as a pool: its one copy of the string, made in `arena`. NULL gives NULL. */
const char *string_map_intern(struct string_map *map, const char *string, struct arena *arena);
void string_map_free(struct string_map *map);
