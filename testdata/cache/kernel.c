/* A kernel with an alias, an inlined function and a type. -DBUILD=N makes another build of it. */
#ifndef BUILD
#define BUILD 1
#endif
#define PASTE(a, b) a##b
#define NUMBERED(name, number) PASTE(name, number)

struct request {
	char padding[8 * BUILD];
	long size;
};

volatile long total;

static inline __attribute__((always_inline)) void account(long size)
{
	total += size;
}

long submit(struct request *request)
{
	total = BUILD;
	account(request->size);
	return total;
}

long submit_alias(struct request *request) __attribute__((alias("submit")));

int NUMBERED(only_in_build_, BUILD)(void)
{
	return total;
}
