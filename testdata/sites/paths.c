/* Functions whose paths are folded from made-up traces. The code is only ever read. */
volatile int state;

__attribute__((noipa)) int check(int number)
{
	return state == number;
}

__attribute__((noipa)) void work(int number)
{
	state = number;
}

int validate(int number)
{
	if (check(1)) /* first */
		return -22;
	if (check(number)) /* second */
		return -13;
	work(number); /* accepted */
	return 0;
}

void spin(int rounds)
{
	while (check(rounds)) /* loop */
		work(rounds); /* body */
	state = 0;
}

static inline __attribute__((always_inline)) void only_inlined(int number)
{
	for (int i = 0; i < number; i++)
		if (check(i))
			work(i);
}

int host(int number)
{
	only_inlined(number);
	return 1;
}

/* The block of the WARN has one instruction, which the kernel refuses. */
int warns(int number)
{
	if (check(number))
		asm volatile("1: ud2\n" /* warning */
		             ".pushsection __bug_table, \"a\"\n.long 1b - ., 0\n.popsection");
	work(number);
	return 2;
}
