/*
 * Makes system calls by number, without a C library, so that it builds for a 64-bit ABI and for its
 * 32-bit one alike. NUMBERS is a list of calls to make three times each, with null arguments.
 */
static long call(long number, long a, long b, long c, long d, long e, long f)
{
#if defined(__x86_64__)
	register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;

	__asm__ volatile("syscall"
	                 : "+a"(number)
	                 : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
	                 : "rcx", "r11", "memory");
	return number;
#elif defined(__i386__)
	long both[] = { number, f };
	long result = (long)both;

	__asm__ volatile("push %%ebp; mov 4(%%eax), %%ebp; mov (%%eax), %%eax; int $0x80; pop %%ebp"
	                 : "+a"(result)
	                 : "b"(a), "c"(b), "d"(c), "S"(d), "D"(e)
	                 : "memory");
	return result;
#else
#ifdef __aarch64__
	register long which __asm__("x8") = number;
#define IN(index) __asm__("x" #index)
#else
	register long which __asm__("r7") = number;
#define IN(index) __asm__("r" #index)
#endif
	register long r0 IN(0) = a, r1 IN(1) = b, r2 IN(2) = c, r3 IN(3) = d, r4 IN(4) = e,
			 r5 IN(5) = f;

	__asm__ volatile("svc #0"
	                 : "+r"(r0)
	                 : "r"(which), "r"(r1), "r"(r2), "r"(r3), "r"(r4), "r"(r5)
	                 : "memory");
	return r0;
#endif
}

/* A probe cannot fault a page in. */
static inline long mapped(const volatile char *string)
{
	(void)*string;
	return (long)string;
}

void _start(void)
{
#if defined(NUMBERS)
	static const int numbers[] = { NUMBERS };

	for (unsigned i = 0; i < 3 * sizeof(numbers) / sizeof(*numbers); i++)
		call(numbers[i / 3], 0, 0, 0, 0, 0, 0);
	call(EXIT, 0, 0, 0, 0, 0, 0);
#else
	/* i386 and arm number these alike, but for splice and openat. */
	call(39, mapped("/no/such/folder"), 0751, 0, 0, 0, 0); /* mkdir */
	call(OPENAT, -100, mapped("/no/such/file"), 0x241, 0640, 0, 0);
	call(SPLICE, -11, 0x22, -33, 0xc0000044, 0xd0000055, 0x66);
	call(1, 0, 0, 0, 0, 0, 0); /* exit */
#endif
}
