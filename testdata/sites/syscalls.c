/* System calls as x86-64 defines them now: wrappers that take pt_regs. */
#include "sites.h"

static always_inline long __do_sys_close(int fd)
{
	return work(fd) + 1;
}

long __x64_sys_close(const long *regs)
{
	return __do_sys_close(regs[14]);
}

long __ia32_sys_close(const long *regs)
{
	return __do_sys_close(regs[5]);
}

static long __do_sys_getpid(const long *unused)
{
	return work(2) + 2;
}

long __x64_sys_getpid(const long *regs) alias(__do_sys_getpid);
long __ia32_sys_getpid(const long *regs) alias(__do_sys_getpid);

weak long __x64_sys_quotactl(const long *unused)
{
	return -38;
}

int sys_fillrect(int colour)
{
	return work(colour) + 3;
}
