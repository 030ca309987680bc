/* For a guest: makes bind() fail in each way once, and gives other paths company and recursion. */
#include <arpa/inet.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	NOBODY = 65534,
	TASKS = 4,
	ROUNDS = 25,
	EPOLL_DEPTH = 3
};

static int try_bind(int fd, int family, const char *host, int port)
{
	struct sockaddr_in address = { .sin_family = family, .sin_port = htons(port) };

	inet_pton(AF_INET, host, &address.sin_addr);
	return bind(fd, (struct sockaddr *)&address, sizeof(address));
}

static void fail_to_bind(void)
{
	int bound = socket(AF_INET, SOCK_STREAM, 0), other = socket(AF_INET, SOCK_STREAM, 0);

	try_bind(bound, AF_INET, "127.0.0.1", 8081);
	try_bind(other, AF_INET6, "127.0.0.1", 8082); /* EAFNOSUPPORT */
	try_bind(other, AF_INET, "192.0.2.1", 8082);  /* EADDRNOTAVAIL */
	try_bind(bound, AF_INET, "127.0.0.1", 8082);  /* EINVAL */
	try_bind(other, AF_INET, "127.0.0.1", 8081);  /* EADDRINUSE */
	if (setuid(NOBODY) == 0)
		try_bind(other, AF_INET, "127.0.0.1", 80); /* EACCES */
}

/* The kernel looks for a loop by recursion. */
static void nest_epolls(void)
{
	int inner = epoll_create1(0);

	for (int depth = 0; depth < EPOLL_DEPTH; depth++) {
		int outer = epoll_create1(0);

		epoll_ctl(outer, EPOLL_CTL_ADD, inner, &(struct epoll_event){ .events = EPOLLIN });
		inner = outer;
	}
}

/* Their calls overlap as they sleep, and the timer's interrupt wakes them. */
static void sleep_side_by_side(void)
{
	for (int task = 0; task < TASKS; task++) {
		if (fork())
			continue;
		for (int round = 0; round < ROUNDS; round++)
			usleep(1000 + 300 * task);
		exit(0);
	}
	while (wait(NULL) > 0)
		;
}

int main(void)
{
	nest_epolls();
	sleep_side_by_side();
	fail_to_bind();
	return 0;
}
