/* A module that calls calls.c. Built with -DOWN_LEAF, it calls a namesake of its own instead. */
#ifdef OWN_LEAF
static __attribute__((noipa)) int leaf(int number, const char *name)
{
	return number + *name;
}
#else
extern int leaf(int number, const char *name);

int offered(int number)
{
	return leaf(number, "offered") + 1;
}
#endif

extern int offered(int number);

int from_module(int number)
{
#ifdef OWN_LEAF
	number = offered(number);
#endif
	return leaf(number, "module") + 1;
}
