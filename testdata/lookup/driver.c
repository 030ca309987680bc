/* A module with its own copy of the header's function, and code in two sections. */
#include "lookup/helper.h"

long driver_open(long flags)
{
	helper(flags);
	return flags - 1;
}

__attribute__((section(".text.unlikely"))) void driver_reset(void)
{
	consume(9);
	consume(10);
}
