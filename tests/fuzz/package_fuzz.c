/* A package as `add` streams it, through every layer, continuing after each error. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "huge_allocations.h"
#include "input/package.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_members(struct package *package)
{
	for (bool goes_on = true; goes_on;) {
		CLEANUP(package_member_free) struct package_member member;
		CLEANUP(error_free_p) struct error *error = package_next(package, &member);

		goes_on = error || member.data;
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct package *package = NULL;
	int fd = memfd_create("package", 0);
	char path[32];

	if (fd < 0 || write(fd, data, size) != (ssize_t)size)
		abort();
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	error_free(package_open(path, 1, &package));
	if (package) {
		read_members(package);
		package_close(package);
	}
	close(fd);
	return 0;
}
