#include "base/vec.h"

#include <string.h>

#include "base/memory.h"

void *vec_grow(struct arena *arena, void *items, size_t *capacity, size_t needed, size_t size)
{
	size_t old = *capacity;

	/* A vector on the heap is mostly short-lived, so a few spare items save more than they
	 * cost. */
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
