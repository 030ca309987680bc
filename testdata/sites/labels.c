/* Labels, and a function that has the name of a module. The code is only ever read. */
extern int step(int number);
extern void undo(int number);

int unwinds(int number)
{
	int error = step(1);

	if (error)
		goto out;
	error = step(number);
	if (error)
		goto undo_first;
	error = step(3);
	if (!error)
		return 0;
	undo(2);
undo_first:
	undo(error);
out:
	undo(0);
	return error;
}

static inline __attribute__((always_inline)) void retries(int number)
{
again:
	undo(number);
	if (step(number))
		goto again;
}

void retries_twice(void)
{
	retries(1);
	retries(2);
}

int server(int number)
{
	undo(number);
	return step(number) + 1;
}
