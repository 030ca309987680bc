#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

enum {
	ALIGNMENT = 8,
	FIRST_BLOCK = 4 << 10,
	LARGEST_BLOCK = 256 << 10 /* until the arena is large enough for huge pages */
};

struct arena_block {
	struct arena_block *next;
	size_t size;
	uint8_t data[];
};

struct arena_owned {
	struct arena_owned *next;
	void *memory;
};

static struct arena_block *add_block(struct arena *arena, struct arena_block **list, size_t size)
{
	size_t whole = sizeof(struct arena_block) + size;
	struct arena_block *block = whole == HUGE_PAGE ? huge_pages_alloc(whole) : NULL;

	block = block ?: xmalloc(whole);
	block->next = *list;
	block->size = size;
	*list = block;
	arena->size += size;
	return block;
}

static size_t next_block_size(const struct arena *arena)
{
	if (arena->size >= HUGE_ENOUGH)
		return HUGE_PAGE - sizeof(struct arena_block);
	return arena->blocks ? MIN(2 * arena->blocks->size, LARGEST_BLOCK) : FIRST_BLOCK;
}

static void *take(struct arena *arena, size_t size)
{
	size = (MAX(size, 1) + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
	if (unlikely(size > arena->left)) {
		/* A large request gets its own block, so that the open one is not wasted. */
		if (arena->blocks && size > MAX(next_block_size(arena), (size_t)LARGEST_BLOCK) / 8)
			return add_block(arena, &arena->blocks->next, size)->data;
		arena->left = MAX(size, next_block_size(arena));
		arena->next = add_block(arena, &arena->blocks, arena->left)->data;
	}
	void *memory = arena->next;
	arena->next += size;
	arena->left -= size;
	return memory;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
	size_t total;

	if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 4) {
		out_of_memory_handler();
		abort();
	}
	return memset(take(arena, total), 0, total);
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
	void *copy = take(arena, size);

	return size ? memcpy(copy, data, size) : copy;
}

char *arena_strdup(struct arena *arena, const char *string)
{
	return string ? arena_copy(arena, string, strlen(string) + 1) : NULL;
}

char *arena_strndup(struct arena *arena, const char *string, size_t length)
{
	char *copy = take(arena, length + 1);

	if (length)
		memcpy(copy, string, length);
	copy[length] = '\0';
	return copy;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	char start[256];
	va_list arguments;

	va_start(arguments, format);
	int printed = vsnprintf(start, sizeof(start), format, arguments);
	va_end(arguments);

	size_t length = (size_t)MAX(printed, 0);
	if (length < sizeof(start))
		return arena_strndup(arena, start, length);

	char *string = take(arena, length + 1);
	va_start(arguments, format);
	vsnprintf(string, length + 1, format, arguments);
	va_end(arguments);
	return string;
}

char *arena_join(struct arena *arena, const char *const *strings)
{
	size_t size = 1;

	for (const char *const *string = strings; *string; string++)
		size += strlen(*string);

	char *joined = take(arena, size);
	char *end = joined;
	*end = '\0';
	for (const char *const *string = strings; *string; string++)
		end = stpcpy(end, *string);
	return joined;
}

void *arena_take(struct arena *arena, void *memory, size_t size)
{
	if (size > LARGEST_BLOCK) {
		struct arena_owned owned = { arena->owned, memory };

		arena->owned = arena_copy(arena, &owned, sizeof(owned));
		return memory;
	}

	void *copy = size ? arena_copy(arena, memory, size) : NULL;
	free(memory);
	return copy;
}

void arena_adopt(struct arena *to, struct arena *from)
{
	struct arena_block *last = from->blocks;

	if (!last)
		return;
	while (last->next)
		last = last->next;
	last->next = to->blocks;
	to->blocks = from->blocks;
	to->size += from->size;
	for (struct arena_owned *owned; (owned = from->owned); to->owned = owned) {
		from->owned = owned->next;
		owned->next = to->owned;
	}
	*from = (struct arena){ 0 };
}

void arena_free(struct arena *arena)
{
	for (struct arena_owned *owned = arena->owned; owned; owned = owned->next)
		free(owned->memory);
	for (struct arena_block *block = arena->blocks, *next; block; block = next) {
		next = block->next;
		free(block);
	}
	*arena = (struct arena){ 0 };
}
