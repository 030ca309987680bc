/* Parameters that gcc moves to other registers, and whose debug info may name only those. */
#include "values/shapes.h"

struct __attribute__((packed)) position {
	unsigned snapshot;
	unsigned long offset, inode;
};

long take(long, long, long);

long by_reference(long first, struct big big)
{
	sink(first);
	return take(big.a, big.b, big.c);
}

long packed(struct position position, int last)
{
	sink(last);
	return take(position.snapshot, (long)position.offset, (long)position.inode);
}

long moves(long kept, long second, long third)
{
	long result = take(third, 1, second);

	return result + kept;
}
