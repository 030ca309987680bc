/* System calls as Linux 4.7 defined them: sys_NAME is only a symbol. */
#include "sites.h"

always_inline long SyS_epoll_wait(long fd, long timeout);
extern long SyS_epoll_wait(long fd, long timeout);
long sys_epoll_wait(long fd, long timeout) alias(SyS_epoll_wait);

always_inline long SyS_epoll_wait(long fd, long timeout)
{
	return work(fd) + timeout;
}

long SyS_epoll_pwait(long fd, long timeout)
{
	work(1);
	return SyS_epoll_wait(fd, timeout) + 1;
}

long sys_ni_syscall(void)
{
	return -38;
}

long sys_quotactl(void) weak alias(sys_ni_syscall);
