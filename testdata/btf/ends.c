/* Small units, one for each value of UNIT, whose static functions lie at their ends. */
#include "btf/shapes.h"

#define NOINLINE __attribute__((noinline))

#if UNIT == 1
struct unit_1 {
	int member;
} unit_1;

static NOINLINE long helper(long value)
{
	return sink(value) + 1;
}

long exported_1(long value)
{
	return helper(value) + 2;
}

/* The call shows that it belongs to this file. */
static long last_with_call(int pad, long tied)
{
	return helper(tied) + pad;
}

long (*callback_1)() = last_with_call;

/* As sys_ni.c has for every system call that may be left out. */
struct pt_regs;
__attribute__((weak, section(".text.weak"))) long __x64_sys_open(const struct pt_regs *__unused)
{
	return -38;
}

#elif UNIT == 2
struct unit_2 {
	int member;
} unit_2;

/* pahole gives this prototype to the first function of the next unit. */
static inline long first_of_next(long wrong, long other)
{
	return sink(wrong, other);
}

long exported_2(long value)
{
	return first_of_next(value, 1) + 3;
}

#elif UNIT == 3
struct unit_3 {
	int member;
} unit_3;

static NOINLINE long first_of_next(long other, long right)
{
	return sink(right, other) + 4;
}

long (*callback_3)() = first_of_next;

long exported_3(long value)
{
	return first_of_next(value, value + 1) + 5;
}

#else
struct unit_4 {
	int member;
} unit_4;

static long alone(int pad, long only)
{
	return sink(only) + pad;
}

long (*callback_4)() = alone;
#endif
