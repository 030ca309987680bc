/* init_override.c replaces arch_hook, but the linker keeps this one's code and debug info. */
#include "sites.h"

static always_inline int default_hook(int x)
{
	return work(x) + 30;
}

weak int arch_hook(int x)
{
	return default_hook(x) + work(31);
}
