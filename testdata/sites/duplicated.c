/* A program in which gcc duplicates the entries of inlined functions. Each call has its own tag. */
#define OPAQUE __attribute__((noipa))

volatile long sink;

OPAQUE void left(long tag)
{
	sink = tag;
}

OPAQUE void right(long tag)
{
	sink = -tag;
}

static inline void finish(int is_left, long tag)
{
	if (is_left)
		left(tag);
	else
		right(tag);
}

#define DEFINE_FINISH(name)                            \
	static inline void name(int is_left, long tag) \
	{                                              \
		finish(is_left, tag);                  \
	}
DEFINE_FINISH(finish_in_macro)

/* Jump threading gives each branch its own start of both functions. */
OPAQUE void threaded(long tag)
{
	int is_left = 0;

	if (tag == 1) {
		right(0);
		is_left = 1;
	} else {
		left(0);
	}
	finish_in_macro(is_left, tag);
	sink = 0;
}

OPAQUE void unrolled(void)
{
#pragma GCC unroll 3
	for (long tag = 3; tag < 6; tag++)
		finish(1, tag);
}

int main(void)
{
	threaded(1);
	threaded(2);
	unrolled();
	return 0;
}
