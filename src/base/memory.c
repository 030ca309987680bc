#include "base/memory.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

void (*out_of_memory_handler)(void) = abort;

static void *checked(void *memory)
{
	if (unlikely(!memory)) {
		out_of_memory_handler();
		abort();
	}
	return memory;
}

void *xmalloc(size_t size)
{
	return checked(malloc(MAX(size, 1)));
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(MAX(count, 1), MAX(size, 1)));
}

void *xreallocarray(void *memory, size_t count, size_t size)
{
	return checked(reallocarray(memory, MAX(count, 1), MAX(size, 1)));
}

void *huge_pages_alloc(size_t size)
{
	size_t whole = (size + HUGE_PAGE - 1) & ~(size_t)(HUGE_PAGE - 1);
	void *memory = aligned_alloc(HUGE_PAGE, whole);

	if (memory)
		madvise(memory, whole, MADV_HUGEPAGE);
	return memory;
}

void start_heap_in_huge_page(void)
{
	/* It is volatile because a compiler may drop a malloc whose memory is not used. */
	static char *volatile filler;

	/* glibc maps this apart. Freeing it raises the thresholds, so the next is from the heap. */
	filler = malloc((size_t)2 * HUGE_PAGE);
	free(filler);
	filler = malloc((size_t)2 * HUGE_PAGE);
	if (!filler)
		return;

	size_t gap = HUGE_PAGE - (uintptr_t)filler % HUGE_PAGE;
	madvise(filler + gap, HUGE_PAGE, MADV_HUGEPAGE);
	/* The gap stays allocated and untouched, and the rest is the top of the heap again. */
	filler = realloc(filler, gap) ?: filler;
}

void return_freed_memory(void)
{
	mallopt(M_MMAP_THRESHOLD, 1 << 20);
	mallopt(M_TRIM_THRESHOLD, 4 << 20);
}

char *xstrdup(const char *string)
{
	return checked(strdup(string));
}

char *xasprintf(const char *format, ...)
{
	va_list arguments;
	char *string;

	va_start(arguments, format);
	int length = vasprintf(&string, format, arguments);
	va_end(arguments);
	return checked(length < 0 ? NULL : string);
}
