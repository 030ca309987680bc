#include "base/map.h"

#include <string.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/vec.h"

struct string_map_entry {
	const char *key;
	union map_value value;
};

static struct map_entry *new_entries(size_t capacity)
{
	size_t size = capacity * sizeof(struct map_entry);
	void *entries = size >= HUGE_PAGE ? huge_pages_alloc(size) : NULL;

	/* Most maps are small and short-lived, and glibc's calloc bypasses its per-thread cache. */
	return memset(entries ?: xmalloc(size), 0, size);
}

void map_grow(struct map *map)
{
	struct map grown = { .capacity = MAX(2 * map->capacity, 16) };

	grown.entries = new_entries(grown.capacity);
	for (size_t i = 0; i < map->capacity; i++) {
		if (map->entries[i].value.number) {
			*map_probe(&grown, map->entries[i].key) = map->entries[i];
			grown.count++;
		}
	}
	free(map->entries);
	*map = grown;
}

void map_clear(struct map *map)
{
	/* One large use must not make every later clear slow. */
	if (map->capacity > 1024 && map->count < map->capacity / 32)
		map_free(map);
	if (map->count)
		memset(map->entries, 0, map->capacity * sizeof(*map->entries));
	map->count = 0;
}

void map_free(struct map *map)
{
	free(map->entries);
	*map = (struct map){ 0 };
}

/* Finds the key's entry. A key whose hash collides takes the next free hash value. */
static struct string_map_entry *find_entry(const struct string_map *map, const char *key,
                                           uint64_t *hash)
{
	for (*hash = hash_string(key);; ++*hash) {
		uint64_t number = map_get(&map->by_hash, *hash).number;
		if (!number)
			return NULL;
		if (strcmp(map->entries[number - 1].key, key) == 0)
			return &map->entries[number - 1];
	}
}

union map_value string_map_get(const struct string_map *map, const char *key)
{
	uint64_t hash;
	const struct string_map_entry *entry = find_entry(map, key, &hash);

	return entry ? entry->value : (union map_value){ 0 };
}

union map_value *string_map_slot(struct string_map *map, const char *key)
{
	uint64_t hash;
	struct string_map_entry *entry = find_entry(map, key, &hash);

	if (entry)
		return &entry->value;
	if (map->count == map->capacity)
		map->entries = vec_grow(NULL, map->entries, &map->capacity, map->count + 16,
		                        sizeof(*entry));
	entry = &map->entries[map->count++];
	*entry = (struct string_map_entry){ .key = key };
	map_slot(&map->by_hash, hash)->number = map->count;
	return &entry->value;
}

const char *string_map_intern(struct string_map *map, const char *string, struct arena *arena)
{
	if (!string)
		return NULL;

	char *kept = string_map_get(map, string).pointer;
	if (!kept) {
		kept = arena_strdup(arena, string);
		string_map_slot(map, kept)->pointer = kept;
	}
	return kept;
}

void string_map_free(struct string_map *map)
{
	map_free(&map->by_hash);
	free(map->entries);
	*map = (struct string_map){ 0 };
}
