/* Places where the debug info, taken at its word, gives another variable's value. */
volatile long zero;
long global = 900;

__attribute__((noinline)) long opaque(long value)
{
	return value + zero;
}

__attribute__((noinline, weak)) long eight(long a, long b, long c, long d, long e, long f, long g,
                                           long h)
{
	return a + b + c + d + e + f + g + h;
}

__attribute__((weak)) void use(long value)
{
	zero = value * 0;
}

__attribute__((weak)) void blocks(void)
{
	int x = (int)opaque(1);
	use(x); /* blocks:3 */
	{
		int x = 2;
		zero = 0; /* blocks:6 */
		(void)x;  /* blocks:7 */
	}
	use(x); /* blocks:9 */
	{
		int x = (int)opaque(3), global = 4;
		use(x);
		zero = global - 4; /* blocks:13 */
	}
	use(x); /* blocks:15 */
	zero = 0;
}

__attribute__((weak)) void pushes(long a, long b, long c, long d, long e, long f, long g)
{
	volatile long slot = 8;

	eight(a, b, c, d, e, f, zero, g + zero);
	use(g + slot);
	zero = 0;
}

static inline __attribute__((always_inline)) void narrow(int low)
{
	use(low);
}

__attribute__((weak)) void truncates(long wide)
{
	use(0);
	narrow((int)wide);
	use(wide);
}

static inline __attribute__((always_inline)) void forgets(long divisor)
{
	use(divisor); /* forgets:2 */
	{
		long global = 10 / opaque(divisor);
		use(0); /* forgets:5 */
		(void)global;
	}
}

__attribute__((weak)) void hosts(long divisor)
{
	forgets(divisor);
	zero = 0;
}

int main(void)
{
	hosts(2);
	blocks();
	pushes(1, 2, 3, 4, 5, 6, 7);
	truncates(0x1fffffffe);
	return 0;
}
