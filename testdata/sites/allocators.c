/* The functions behind the allocator macros. */
#include "sites.h"

int vmalloc_noprof(int size)
{
	return work(size) + 1;
}

int _kmalloc_noprof(int size)
{
	return work(size) + 2;
}

int get_free_pages_noprof(int order)
{
	return work(order) + 3;
}

int __kvmalloc_node_noprof(int size)
{
	return work(size) + 4;
}

static always_inline int inlined_once(int amount)
{
	return work(amount) * 3;
}

int count(int limit)
{
	return inlined_once(limit + 7) + 5;
}

int reader(int file, int count)
{
	return work(file) + count;
}
