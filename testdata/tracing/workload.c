/* What the tracing tests do in a guest, with values that the kernel's probes must then show. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static long must(long result, const char *what)
{
	if (result < 0) {
		perror(what);
		exit(1);
	}
	return result;
}
#define MUST(call) must(call, #call)

static struct sockaddr *loopback(const char *address, int port)
{
	static struct sockaddr_in in = { .sin_family = AF_INET };

	in.sin_port = htons(port);
	inet_pton(AF_INET, address, &in.sin_addr);
	return (struct sockaddr *)&in;
}

static void unlink_badly(void)
{
	unlinkat(AT_FDCWD, "folder", 0);
	unlinkat(AT_FDCWD, "absent", 0);
	unlinkat(AT_FDCWD, (const char *)8, 0);
}

static void *read_and_stay(void *unused)
{
	char byte;

	MUST(read(MUST(open("/dev/zero", O_RDONLY)), &byte, 1));
	pause();
	return unused;
}

/* Each has a kernel stack of its own. */
static void start_threads(void)
{
	for (int i = 0; i < 200; i++) {
		MUST(-pthread_create(&(pthread_t){ 0 }, NULL, read_and_stay, NULL));
		usleep(1000);
	}
}

static void open_files(void)
{
	/* The kernel saves a task's new name for the trace only at a context switch. */
	usleep(10000);
	MUST(open("/tmp/known file", O_WRONLY | O_CREAT, 0600));
	open("/no/such/file", O_RDONLY);
}

static void execute(void)
{
	if (!MUST(fork()))
		MUST(execl("/bin/true", "true", "first", "second one", NULL));
	wait(NULL);
}

/* 1234 bytes to port 8081, and 77 back. */
static void converse(void)
{
	char bytes[1234] = { 0 };
	int listener = MUST(socket(AF_INET, SOCK_STREAM, 0));
	int client = MUST(socket(AF_INET, SOCK_STREAM, 0));

	MUST(setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)));
	MUST(bind(listener, loopback("127.0.0.9", 8081), sizeof(struct sockaddr_in)));
	MUST(listen(listener, 1));
	MUST(connect(client, loopback("127.0.0.9", 8081), sizeof(struct sockaddr_in)));

	int server = MUST(accept(listener, NULL, NULL));
	MUST(write(client, bytes, 1234));
	MUST(recv(server, bytes, 1234, MSG_WAITALL));
	MUST(write(server, bytes, 77));
	MUST(recv(client, bytes, 77, MSG_WAITALL));
	close(client);
	close(server);
	usleep(100000);
}

/* It is refused. */
static void connect_over_ipv6(void)
{
	struct sockaddr_in6 to = { AF_INET6, htons(8082), 0, IN6ADDR_LOOPBACK_INIT, 0 };

	(void)connect(MUST(socket(AF_INET6, SOCK_STREAM, 0)), (struct sockaddr *)&to, sizeof(to));
}

/* Nothing listens there. */
static void send_to_nobody(void)
{
	char bytes[333] = { 0 };

	MUST(sendto(MUST(socket(AF_INET, SOCK_DGRAM, 0)), bytes, sizeof(bytes), 0,
	            loopback("127.0.0.1", 9), sizeof(struct sockaddr_in)));
}

/* It has 8 MB to write to the device. */
static void sync_files(void)
{
	static char bytes[8 << 20];
	int slow = MUST(dup2(MUST(open("/dev/loop0", O_WRONLY)), 42));

	MUST(write(slow, bytes, sizeof(bytes)));
	MUST(fsync(slow));
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} jobs[] = { { "unlink", unlink_badly },   { "threads", start_threads },
		     { "open", open_files },       { "exec", execute },
		     { "tcp", converse },          { "drop", send_to_nobody },
		     { "tcp", connect_over_ipv6 }, { "fsync", sync_files } };

	for (int i = 1; i < argc; i++)
		for (size_t j = 0; j < sizeof(jobs) / sizeof(*jobs); j++)
			if (!strcmp(argv[i], jobs[j].name))
				jobs[j].run();
	return 0;
}
