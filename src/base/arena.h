/* Memory that is freed all at once, with the unit or query that owns it. { 0 } is empty. */
#pragma once

#include "base/macros.h"

struct arena {
	struct arena_block *blocks;
	uint8_t *next;
	size_t left;
	size_t size; /* of all its blocks */
	struct arena_owned *owned;
};

/* Zeroed, and aligned for any of our structs. Never NULL. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t count, size_t size);
#define arena_new(arena, type) ((type *)arena_alloc(arena, 1, sizeof(type)))
#define arena_array(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

__attribute__((returns_nonnull)) void *arena_copy(struct arena *arena, const void *data,
                                                  size_t size);

static inline struct bytes arena_copy_bytes(struct arena *arena, struct bytes bytes)
{
	return (struct bytes){ arena_copy(arena, bytes.data, bytes.size), bytes.size };
}

/* NULL gives NULL. */
char *arena_strdup(struct arena *arena, const char *string);
/* Exactly `length` bytes of `string`, and a NUL. */
__attribute__((returns_nonnull)) char *arena_strndup(struct arena *arena, const char *string,
                                                     size_t length);
__attribute__((returns_nonnull)) char *arena_printf(struct arena *arena, const char *format, ...)
	PRINTF_LIKE(2, 3);

/* The strings, one after another. For loops in which arena_printf would be too slow. */
#define arena_concat(arena, ...) arena_join(arena, (const char *const[]){ __VA_ARGS__, NULL })
__attribute__((returns_nonnull)) char *arena_join(struct arena *arena, const char *const *strings);

/*
 * Takes `size` bytes from malloc, and gives their address in the arena. A large block stays where
 * it is, as a copy would double the peak of memory.
 */
void *arena_take(struct arena *arena, void *memory, size_t size);

/* Moves all of `from`'s memory to `to`, and leaves `from` empty. */
void arena_adopt(struct arena *to, struct arena *from);
/* Leaves the arena empty and usable. */
void arena_free(struct arena *arena);
