/* A function that is inlined into several files, and never has a symbol. */
void consume(long value);

static inline __attribute__((always_inline)) void helper(long amount)
{
	consume(amount);

	consume(amount * 3);
}
