/* One source for two kernels. With -DUPGRADED, each function has changed as its name says. */
#define OUT_OF_LINE __attribute__((noipa))

volatile long sink;

struct task {
#ifdef UPGRADED
	long padding;
	unsigned int __state;
	long long pid;
#else
	long state;
	int pid;
#endif
	int priority;
};

#ifdef UPGRADED
OUT_OF_LINE void arrives(void)
{
	sink = 1;
}
#else
OUT_OF_LINE void disappears(void)
{
	sink = 2;
}

/* The upgraded kernel has it in upgrade_module.c. */
OUT_OF_LINE void becomes_modular(void)
{
	sink = 3;
}
#endif

OUT_OF_LINE void only_shifts(struct task *task)
{
	sink = task->priority;
}

#ifdef UPGRADED
OUT_OF_LINE void loses_parameter(int kept)
#else
OUT_OF_LINE void loses_parameter(int kept, int dropped)
#endif
{
	sink = kept;
}

#ifdef UPGRADED
#define INIT_IF_UPGRADED __attribute__((section(".init.text"))) OUT_OF_LINE
#define INLINED_IF_UPGRADED static inline __attribute__((always_inline))
#define CLONED_IF_UPGRADED static __attribute__((noinline))
#else
#define INIT_IF_UPGRADED OUT_OF_LINE
#define INLINED_IF_UPGRADED OUT_OF_LINE
#define CLONED_IF_UPGRADED OUT_OF_LINE
#endif

INIT_IF_UPGRADED void becomes_init_code(void)
{
	sink = 4;
}

INLINED_IF_UPGRADED void becomes_inlined(int value)
{
	sink = value;
}

CLONED_IF_UPGRADED void becomes_a_clone(int value, int constant)
{
	sink = value + constant;
}

OUT_OF_LINE void caller(int value)
{
	sink = 5;
	becomes_inlined(value);
	becomes_a_clone(value, 7);
	becomes_a_clone(value + 1, 7);
}
