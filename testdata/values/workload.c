/* Makes system calls with values that nothing else uses. kernel.expected has what probes read. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/dm-ioctl.h>
#include <net/if.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
	FD = 77
};

static char data[12345];

static long must(long result, const char *what)
{
	if (result < 0) {
		perror(what);
		exit(1);
	}
#ifdef __powerpc64__
	/* XER's overflow bit makes the kernel negate $retval during the next system call. */
	__asm__ volatile("mtxer %0" : : "r"(0x80000000UL));
#endif
	return result;
}

static void use_files(void)
{
	struct stat status;

	must(mkdir("/known-mount", 0751), "mkdir");
	must(mount("none", "/known-mount", "tmpfs", 0, NULL), "mount");
	must(dup2(must(openat(AT_FDCWD, "/known-mount/known-name", O_RDWR | O_CREAT | O_EXCL, 0640),
	               "open"),
	          FD),
	     "dup2");
	must(write(FD, data, sizeof(data)), "write");
	must(pread(FD, data, 777, 4321), "pread");
	must(ftruncate(FD, 54321), "ftruncate");
	must(fstat(FD, &status), "fstat");

	char *map = mmap(NULL, 20480, PROT_READ | PROT_WRITE, MAP_SHARED, FD, 8192);
	must(map == MAP_FAILED ? -1 : 0, "mmap");
	map[4096] = 1;
	must(link("/known-mount/known-name", "/known-mount/second-name"), "link");
	must(rename("/known-mount/second-name", "/known-mount/third-name"), "rename");
	must(unlink("/known-mount/third-name"), "unlink");
}

static void use_sockets(void)
{
	struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	struct sockaddr_in address = { AF_INET, htons(4242), { htonl(INADDR_LOOPBACK) } };
	int udp = must(socket(AF_INET, SOCK_DGRAM, 0), "socket");

	must(ioctl(udp, SIOCSIFFLAGS, &loopback), "ifup");
	must(bind(udp, (void *)&address, sizeof(address)), "bind");
	must(sendto(udp, data, 333, 0, (void *)&address, sizeof(address)), "sendto");
	must(recv(udp, data, sizeof(data), 0), "recv");
	/* It fails, as FD is a file. On s390x the C library would call socketcall. */
	syscall(SYS_accept4, FD, NULL, NULL, SOCK_CLOEXEC);
}

static void use_processes(void)
{
	/* On the stack, since a probe cannot fault a page in. */
	char program[] = "/known-program", first[] = "first";
	char *arguments[] = { program, first, NULL };

	must(syscall(SYS_nanosleep, &(struct timespec){ 0, 424242 }, NULL), "nanosleep");
	if (!must(fork(), "fork")) {
		/* fork makes the child's pages old, and without hardware help a probe cannot read
		 * those. */
		for (size_t i = 0; arguments[i]; i++)
			(void)*(char *volatile *)&arguments[i],
				(void)*(volatile char *)arguments[i];
		syscall(SYS_execveat, FD, program, arguments, NULL, AT_SYMLINK_NOFOLLOW);
		_exit(23);
	}
	must(wait(NULL), "wait");
}

static void use_module(void)
{
	struct dm_ioctl request = { .version = { DM_VERSION_MAJOR },
		                    .data_size = sizeof(request),
		                    .name = "known-device" };

	must(ioctl(must(open("/dev/mapper/control", O_RDWR), "dm"), DM_DEV_CREATE, &request),
	     "create");
}

int main(void)
{
	umask(0);
	use_files();
	use_sockets();
	use_processes();
	use_module();
	puts("workload done");
	return 0;
}
