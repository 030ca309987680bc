/* Each way to reach a function. The code is only ever read. */
#define NOINLINE __attribute__((noinline))

volatile long total;

__attribute__((noipa)) int sink(long value)
{
	return (int)(total += value);
}

NOINLINE int leaf(int number, const char *name)
{
	return sink(number + *name) + 1;
}

int by_call(const char *name)
{
	return leaf(1, name) + 2; /* the call */
}

int by_tail_call(const char *name)
{
	return leaf(2, name); /* the tail call */
}

int by_pointer(int (*function)(int, const char *))
{
	return function(3, "") + 1;
}

static inline __attribute__((always_inline)) int helper(int number)
{
	return leaf(number, "helper") * 3; /* the call in inlined code */
}

int by_helper(int number)
{
	return helper(number) + sink(number); /* the inlined call */
}

int never_called(void)
{
	return 4;
}

/* On both architectures, `last` is on the stack. */
NOINLINE long many(long a, long b, long c, long d, long e, long f, long g, long h, long last)
{
	return sink(a + b + c + d + e + f + g + h) + last;
}

long calls_many(long a)
{
	return many(a, 2, 3, 4, 5, 6, 7, 8, 9) + 1;
}

long tail_calls_many(long a, long b, long c, long d, long e, long f, long g, long h, long last)
{
	return many(a + 1, b, c, d, e, f, g, h, last);
}

/* gcc clones it without `mode`, which leaves `number` in the first register. */
static NOINLINE int cloned(int mode, int number)
{
	return sink((long)mode * number) + sink(number);
}

int calls_clone(int number)
{
	return cloned(7, number) + cloned(7, number + 1);
}

NOINLINE void sometimes(void)
{
	sink(5);
}

#ifdef __x86_64__
#define CALL "call"
#define JUMP_IF "jz"
#define NOPS ".fill 5, 1, 0x90"
#define FEATURE ".long 1"
#else
#define CALL "bl"
#define JUMP_IF "b.eq"
#define NOPS "nop"
#define FEATURE ".short 1"
#endif

void by_condition(void)
{
	asm(JUMP_IF " sometimes");
}

void by_patching(void)
{
	asm("1: " NOPS "\n2:\n"
	    ".pushsection .altinstr_replacement, \"ax\"\n3: " CALL " sometimes\n4:\n.popsection\n"
	    ".pushsection .altinstructions, \"a\"\n.long 1b - ., 3b - .\n" FEATURE "\n"
	    ".byte 2b - 1b, 4b - 3b\n.popsection");
}

int by_certain_call(void)
{
	sometimes();
	return 6;
}
