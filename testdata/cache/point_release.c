/* Many functions, of which -DBUILD=N changes one, and so moves the code of all the others. */
#ifndef BUILD
#define BUILD 1
#endif

struct packet {
	long length;
	int flags;
};

volatile long counters[16];

void fixed_in_each_release(void)
{
#pragma GCC unroll 16
	for (int i = 0; i < 3 * BUILD; i++)
		counters[i] = BUILD;
}

static inline __attribute__((always_inline)) void count(int slot, long amount)
{
	counters[slot] += amount;
}

#define ONE(n)                                                   \
	long handle_##n(struct packet *packet, long limit_##n)   \
	{                                                        \
		count(1##n % 16, packet->length * 1##n);         \
		return packet->flags & 1##n ? limit_##n : -1##n; \
	}
#define FOUR(n) ONE(n##0) ONE(n##1) ONE(n##2) ONE(n##3)
#define SIXTEEN(n) FOUR(n##0) FOUR(n##1) FOUR(n##2) FOUR(n##3)

SIXTEEN(0)
SIXTEEN(1)
SIXTEEN(2)
SIXTEEN(3)
