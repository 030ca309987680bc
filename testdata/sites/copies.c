/* One function for each way in which a compiler copies code. */
#include "sites.h"

static always_inline int only_inlined(int x)
{
	return work(x) * 3;
}

always_inline int partly_inlined(int x);
extern int partly_inlined(int x);

always_inline int partly_inlined(int x)
{
	return work(x + 5) + only_inlined(x);
}

int first_caller(int x)
{
	return partly_inlined(work(x)) + 1;
}

int second_caller(int x)
{
	return partly_inlined(work(x)) + only_inlined(x + 7);
}

static noinline int cloned(const int *value, int unused)
{
	return work(*value) + 4;
}

int calls_clone(const int *value)
{
	return cloned(value, 0) + cloned(value + 1, 0);
}

int has_cold_piece(int x)
{
	if (work(x) < 0) {
		complain(x);
		complain(x + 1);
		return work(x + 2) - 9;
	}
	return x;
}

static noinline int type_show(int x)
{
	return work(x) + 10;
}

int (*first_show)(int) = type_show;

/* twin.c has the one that wins. */
weak int arch_setup(int x)
{
	return only_inlined(x) + 11;
}

int in_section(".text.unlikely") seldom(int x)
{
	return work(x) + 12;
}

int in_section(".init.text") early_setup(int x)
{
	return work(x) + 13;
}

int in_section(".init.text") late_setup(int x)
{
	return partly_inlined(work(x)) + 14;
}
