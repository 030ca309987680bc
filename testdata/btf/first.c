/* The first unit of a kernel with BTF. */
#include "btf/shapes.h"

#define NOINLINE __attribute__((noinline))

#ifdef OTHER_BUILD
struct added_by_a_rebuild {
	int member;
} added;
#endif

struct first_unit {
	int member;
} first_unit;

struct runqueue {
	int running;
} runqueues __attribute__((section(".data..percpu")));

/* pahole gives this prototype to the function of the same name in second.c. */
static inline long may_create(long map, struct inode *dir)
{
	return sink(map, dir->number);
}

static NOINLINE long shared(long first_only)
{
	return sink(first_only) + 1;
}

/* Named as gcc names a clone whose parameters it changed. */
static NOINLINE long cloned(long unused, struct pair *pair) __asm__("cloned.isra.0");

static long cloned(long unused, struct pair *pair)
{
	return sink(pair->length) + 2;
}

static NOINLINE long local(struct file *file, int count)
{
	return sink(count, file) + 3;
}

long (*first_callbacks[])() = { shared, local };

long read_file(struct file *file, char *buffer, unsigned long count)
{
	long sum = may_create(count, file->inode) + cloned(1, (void *)buffer);

	return sum + local(file, sum) + shared(sum);
}

struct file *open_file(int level, struct pair value, unsigned length)
{
	return (void *)(sink(level, value, length) + 1);
}

struct large copy_out(int first, long a, long b, long c, long d, long e, long f, long g, int last)
{
	return (struct large){ { sink(first, a, b, c, d, e, f, g, last) } };
}

__typeof__(read_file) alias_of_read __attribute__((alias("read_file")));
