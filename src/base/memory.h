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

enum {
	HUGE_PAGE = 2 << 20,
	/* Below this, malloc recycles memory that is already mapped. */
	HUGE_ENOUGH = 16 << 20
};

/* Huge pages take 512 times fewer faults to fill. Unlike the others, this may return NULL. */
void *huge_pages_alloc(size_t size);
/*
 * Makes malloc go on in a huge page, where glibc and the kernel allow it. The page faults of the
 * heap would take a sixth of one query's time.
 */
void start_heap_in_huge_page(void);

/*
 * From now on, large blocks go back to the system when they are freed. By default glibc keeps them
 * after the first, and a second kernel's vectors then grow beside the holes that the first left.
 */
void return_freed_memory(void);

static inline void free_pointer(void *pointer)
{
	free(*(void **)pointer);
}

#define AUTO_FREE CLEANUP(free_pointer)
