/* The strong definition of weak_default.c's arch_hook, in code that cannot be probed. */
#include "sites.h"

int in_section(".init.text") arch_hook(int x)
{
	return work(x) + 32;
}
