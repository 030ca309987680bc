/* Names that copies.c has too. */
#include "sites.h"

static noinline long type_show(long x)
{
	return work(x) + 20;
}

long (*second_show)(long) = type_show;

int arch_setup(int x)
{
	return work(x) + 21;
}
