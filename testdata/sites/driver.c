/* A module's code. Its `type_show` and `rejoined` are names that the kernel has too. */
#include "sites.h"

int e1000e_up(int x)
{
	return work(x) + 30;
}

static noinline int type_show(int x)
{
	return work(x) + 31;
}

int (*driver_show)(int) = type_show;

static noinline int driver_clone(const int *value, int unused)
{
	return work(*value) + 32;
}

int driver_poll(const int *value)
{
	return driver_clone(value, 0) + driver_clone(value + 1, 0);
}

int in_section(".text.unlikely") driver_seldom(int x)
{
	return work(x) + 33;
}

static int in_section(".init.text") driver_init(void)
{
	return work(34) + 1;
}

int init_module(void) alias(driver_init);

/* Data counts when the kernel asks whether a name is unique. */
static __attribute__((used)) int rejoined;
