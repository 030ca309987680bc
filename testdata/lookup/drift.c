/* The tests edit copies of this file, to stand for other releases of it. */
void consume(long value);

static inline __attribute__((always_inline)) void prepare(long value)
{
	consume(value + 1);
}

static inline __attribute__((always_inline)) void queue(long value)
{
	consume(value + 2);
}

// clang-format off
#define DEFINE_GETTER(name) long get_##name(void) { return 7; }
// clang-format on
DEFINE_GETTER(seven)

long connects(long value)
{
	consume(10);
	prepare(value);
	consume(20);
	queue(value);
	consume(30);
	if (sizeof(value) == 1)
		consume(35);
	/* consume(nothing) */
	return value;
}

long plain(long value)
{
	consume(40);

	consume(50);
	return value;
}
