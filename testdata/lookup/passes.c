/*
 * A program whose lines run a known number of times, given after "runs". Linked low, it is both a
 * kernel fixture and something that a debugger can run, from start().
 */
#define NOINLINE __attribute__((noinline))
#define INLINE static inline __attribute__((always_inline))
#define unlikely(condition) __builtin_expect(!!(condition), 0)

volatile int sink, zero, one = 1, five = 5;

NOINLINE void work(int value)
{
	sink = value;
}

__attribute__((cold)) NOINLINE void complain(int value)
{
	sink = -value;
}

/* Several statements on one line, some in a block that is moved out of the way. */
#define CHECK(value)                       \
	do {                               \
		int checked = (value);     \
		if (unlikely(checked > 2)) \
			complain(checked); \
		work(checked);             \
	} while (0)

INLINE void store(int value)
{
	work(value + 1); /* runs 4 */
	work(value + 2); /* runs 4 */
}

INLINE void forward(int value)
{
	store(value); /* runs 2 */
}

NOINLINE void inlined(int value)
{
	store(value);       /* runs 1 */
	forward(value * 3); /* runs 1 */
	forward(value * 5); /* runs 1 */
	store(value * 7);   /* runs 1 */
	sink = 0;
}

NOINLINE void macro(int value)
{
	CHECK(value); /* runs 5 */
	work(0);      /* runs 5 */
	sink = 0;
}

/* The optimizer gives each side of the first test its own copy of the line between the two. */
NOINLINE int threaded(int value)
{
	int flag = 0;

	if (value & 1) {
		work(1); /* runs 2 */
		flag = 1;
	}
	sink = value; /* runs 5 */
	if (flag)
		work(2); /* runs 2 */
	return sink;
}

NOINLINE void loop(int count)
{
	for (int i = 0; i < count; i++) {
		work(i); /* runs 5 */
		if (i == 3)
			complain(i); /* runs 1 */
	}
	work(sink); /* runs 1 */
	sink = 0;
}

void start(void)
{
	inlined(one);
	loop(five);
	for (int i = zero; i < five; i++) {
		macro(i);
		threaded(i);
	}
	__asm__ volatile("syscall" : : "a"(60), "D"(0));
}
