/*
 * Heap memory for sizes that the program chose: these never return NULL.
 * A size read from a file is checked against a limit first.
 */
#pragma once

#include <stdlib.h>

#include "base/macros.h"

/* Called when memory runs out; it must not return. The default aborts. */
extern void (*out_of_memory_handler)(void);

__attribute__((returns_nonnull)) void *xmalloc(size_t size);
__attribute__((returns_nonnull)) void *xcalloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *xreallocarray(void *memory, size_t count, size_t size);
__attribute__((returns_nonnull)) char *xstrdup(const char *string);
__attribute__((returns_nonnull)) char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);

static inline void free_pointer(void *pointer)
{
	free(*(void **)pointer);
}

#define AUTO_FREE CLEANUP(free_pointer)
