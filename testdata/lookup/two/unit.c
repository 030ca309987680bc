#include "lookup/helper.h"

static __attribute__((noinline, used)) void show(void)
{
	for (long i = 0; i < 100; i++)
		consume(i * i);
	consume(-1);
	consume(-2);
}

long writer(long count)
{
	helper(count + 7);
	return count;
}

void consume(long value)
{
	__asm__ volatile("nop" : : "r"(value));
}
