/* gcc splits these into a header, which it inlines, and a `.part`. */
#include "sites.h"

#define MUCH_WORK(x) (work(x), work(x + 1), work(x + 2), work(x + 3), work(x + 4), work(x + 5))

int lookup(int x)
{
	if (__builtin_expect(x == 0, 1))
		return 0;
	MUCH_WORK(x);
	MUCH_WORK(x * 3);
	return work(x);
}

int open_file(int x)
{
	return lookup(work(x)) + 1;
}

int stat_file(int x)
{
	return lookup(work(x + 1)) + 2;
}

static int static_lookup(int x)
{
	if (__builtin_expect(x == 1, 1))
		return 0;
	MUCH_WORK(x * 5);
	MUCH_WORK(x * 7);
	return work(x);
}

int static_users(int x)
{
	return static_lookup(work(x)) + static_lookup(work(x + 1)) + static_lookup(work(x + 2));
}

/* Nothing inlines this header, so its .part is inlined back. */
int rejoined(int x)
{
	if (__builtin_expect(x == 2, 1))
		return 0;
	MUCH_WORK(x * 9);
	return work(x);
}

int (*rejoined_pointer)(int) = rejoined;

inline int recursive(int depth);
extern int recursive(int depth);

inline int recursive(int depth)
{
	if (work(depth))
		return work(recursive(depth - 1));
	return 0;
}
