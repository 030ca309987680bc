#include "input/spool.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/str.h"

#define SPOOLED_PREFIX "/proc/self/fd/"

enum {
	BLOCK_SIZE = 128 << 10
};

static struct error *copy_all(int from, int to, const char *folder)
{
	AUTO_FREE uint8_t *block = xmalloc(BLOCK_SIZE);

	for (ssize_t size; (size = TEMP_FAILURE_RETRY(read(from, block, BLOCK_SIZE)));) {
		if (size < 0)
			return error_errno("cannot read");
		for (ssize_t done = 0, written; done < size; done += written) {
			written =
				TEMP_FAILURE_RETRY(write(to, block + done, (size_t)(size - done)));
			if (written < 0)
				return error_new("cannot copy it to %s: %s", folder,
				                 strerror(errno));
		}
	}
	return NULL;
}

struct error *spool(int fd, struct arena *arena, const char **path)
{
	const char *folder = getenv("TMPDIR");

	if (!folder || !*folder)
		folder = "/tmp";

	char *name = arena_concat(arena, folder, "/dbgidx.XXXXXX");
	int copy = mkstemp(name);
	if (copy < 0)
		return error_new("cannot copy it to %s: %s", folder, strerror(errno));
	unlink(name);

	struct error *error = copy_all(fd, copy, folder);
	if (error)
		close(copy);
	else
		*path = arena_printf(arena, SPOOLED_PREFIX "%d", copy);
	return error;
}

bool is_spooled(const char *path)
{
	return starts_with(path, SPOOLED_PREFIX);
}
