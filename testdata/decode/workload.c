/* Makes events whose values need decoding. tests/decode.bash has how they then read. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static int must(int result, const char *what)
{
	if (result < 0) {
		perror(what);
		exit(1);
	}
	return result;
}

/* Nothing listens, so the connections are refused and the datagrams dropped. */
static void use_loopback(void)
{
	struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	struct sockaddr_in v4 = { AF_INET, htons(8081), { inet_addr("127.1.2.3") } };
	struct sockaddr_in6 v6 = { AF_INET6, htons(443), .sin6_addr = IN6ADDR_LOOPBACK_INIT };
	int udp = must(socket(AF_INET, SOCK_DGRAM, 0), "socket");

	must(ioctl(udp, SIOCSIFFLAGS, &loopback), "ifup");
	must(sendto(udp, "x", 1, 0, (void *)&v4, sizeof(v4)), "sendto");
	(void)connect(must(socket(AF_INET, SOCK_STREAM, 0), "socket"), (void *)&v4, sizeof(v4));
	(void)connect(must(socket(AF_INET6, SOCK_STREAM, 0), "socket"), (void *)&v6, sizeof(v6));
}

static void use_files(void)
{
	/* On the stack, since a probe cannot fault a page in. */
	char name[] = "/absent/a\" mode=1\n\033[2J";

	mkdirat(AT_FDCWD, name, 0751);
	open("/absent/file", O_RDONLY);
}

int main(void)
{
	use_loopback();
	use_files();
	umask(0);
	puts("workload done");
	return 0;
}
