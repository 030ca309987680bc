/* One system call as SYSCALL_DEFINE4 expands: behind a pt_regs wrapper, or as on old kernels. */
struct timeout {
	long seconds;
	long nanoseconds;
};

long do_wait(int fd, const char *name, const struct timeout *timeout, unsigned flags);

#define BODY(name_of_body)                                                                 \
	static inline long name_of_body(int fd, const char *name, struct timeout *timeout, \
	                                unsigned flags)                                    \
	{                                                                                  \
		return do_wait(fd, name, timeout, flags) + 1;                              \
	}

#ifdef OLD_STYLE
BODY(SYSC_wait)

long SyS_wait(long fd, long name, long timeout, long flags)
{
	return SYSC_wait(fd, (const char *)name, (struct timeout *)timeout, flags);
}
long sys_wait(int, const char *, struct timeout *, unsigned) __attribute__((alias("SyS_wait")));
#else
BODY(__do_sys_wait)

#ifdef __x86_64__
struct pt_regs {
	long r15, r14, r13, r12, bp, bx, r11, r10, r9, r8, ax, cx, dx, si, di;
};

long __x64_sys_wait(const struct pt_regs *regs)
{
	return __do_sys_wait(regs->di, (const char *)regs->si, (void *)regs->dx, regs->r10);
}
#elif defined(__s390x__)
struct pt_regs {
	long args, psw[2], gprs[16], orig_gpr2;
};

long __s390x_sys_wait(const struct pt_regs *regs)
{
	return __do_sys_wait(regs->orig_gpr2, (const char *)regs->gprs[3], (void *)regs->gprs[4],
	                     regs->gprs[5]);
}
#elif defined(__powerpc64__)
struct pt_regs {
	long gpr[32];
};

long sys_wait(const struct pt_regs *regs)
{
	return __do_sys_wait(regs->gpr[3], (const char *)regs->gpr[4], (void *)regs->gpr[5],
	                     regs->gpr[6]);
}
#elif defined(__riscv)
struct pt_regs {
	long x[32], status, badaddr, cause, orig_a0;
};

long __riscv_sys_wait(const struct pt_regs *regs)
{
	return __do_sys_wait(regs->orig_a0, (const char *)regs->x[11], (void *)regs->x[12],
	                     regs->x[13]);
}
#else
struct pt_regs {
	long x[31];
};

long __arm64_sys_wait(const struct pt_regs *regs)
{
	return __do_sys_wait(regs->x[0], (const char *)regs->x[1], (void *)regs->x[2], regs->x[3]);
}
#endif
#endif
