/* Preloaded into debuginfod, which has no option for it, so that it listens on loopback alone. */
#include <arpa/inet.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
int bind(int fd, const struct sockaddr *address, socklen_t size)
{
	if (address->sa_family == AF_INET) {
		struct sockaddr_in local = *(const struct sockaddr_in *)address;

		inet_pton(AF_INET, "127.0.0.1", &local.sin_addr);
		return (int)syscall(SYS_bind, fd, &local, sizeof(local));
	}
	if (address->sa_family == AF_INET6) {
		struct sockaddr_in6 local = *(const struct sockaddr_in6 *)address;

		inet_pton(AF_INET6, "::ffff:127.0.0.1", &local.sin6_addr);
		return (int)syscall(SYS_bind, fd, &local, sizeof(local));
	}
	return (int)syscall(SYS_bind, fd, address, size);
}
