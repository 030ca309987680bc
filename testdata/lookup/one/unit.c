/* With two/unit.c: files of one name, statics of one name, an alias, a clone and a .cold part. */
#include "lookup/helper.h"

__attribute__((cold)) void fail(void);

long counter = 1;

static __attribute__((noinline, used)) void show(void)
{
	consume(1);
}

static __attribute__((noinline)) long scaled(long value, long factor)
{
	consume(value);
	return value * factor;
}

long reader(long count)
{
	long total = counter;

	/* A comment, where no code is. */
	helper(count);
	total += scaled(count, 12);
	if (total < 0) {
		fail();
		consume(total);
	}
	helper(total);
	return total + 1;
}

long old_reader(long count) __attribute__((alias("reader")));

__attribute__((section(".init.text"))) void early(void)
{
	consume(2);
}
