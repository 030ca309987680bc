#include "base/vec.h"

#include <string.h>

#include "base/memory.h"

void *vec_grow(struct arena *arena, void *items, size_t *capacity, size_t needed, size_t size)
{
	size_t old = *capacity;

	/* A heap vector is mostly short-lived, so a few spare items cost little. */
	*capacity = MAX(needed, old || arena ? 2 * old : 4);
	if (!arena)
		return xreallocarray(items, *capacity, size);

	void *grown = arena_alloc(arena, *capacity, size);
	return items ? memcpy(grown, items, old * size) : grown;
}

void vec_free(void *vec)
{
	VEC(char) any;

	/* Copied, because each vector is a type of its own. */
	memcpy(&any, vec, sizeof(any));
	free(any.items);
	memset(vec, 0, sizeof(any));
}

size_t u32_lower_bound(const u32_vec *sorted, uint32_t least)
{
	size_t low = 0, high = sorted->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (sorted->items[middle] < least)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool u32_vec_has(const u32_vec *sorted, uint32_t number)
{
	size_t index = u32_lower_bound(sorted, number);

	return index < sorted->count && sorted->items[index] == number;
}

int compare_u32(const void *a, const void *b)
{
	return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

int compare_u64(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

int compare_strings(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}
