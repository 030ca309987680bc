#include "input/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

/* Declared here as in <elfutils/debuginfod.h>, so that the build does not need that header. */
#define LIBRARY "libdebuginfod.so.1"
typedef int find_function(void *client, const unsigned char *build_id, int size, char **path);

struct fetcher {
	void *client;
	void (*end)(void *client);
	find_function *find[2];
};

struct error *fetcher_open(struct fetcher **opened)
{
	void *library = dlopen(LIBRARY, RTLD_NOW);
	const char *urls = getenv("DEBUGINFOD_URLS");

	if (!library)
		return error_usage("--debuginfod needs " LIBRARY ": %s", dlerror());
	if (!urls || !*urls)
		return error_usage("--debuginfod needs servers in DEBUGINFOD_URLS");

	void *(*begin)(void) = dlsym(library, "debuginfod_begin");
	struct fetcher fetcher = {
		.end = dlsym(library, "debuginfod_end"),
		.find = { [FETCH_DEBUG_INFO] = dlsym(library, "debuginfod_find_debuginfo"),
		          [FETCH_EXECUTABLE] = dlsym(library, "debuginfod_find_executable") },
	};
	if (begin && fetcher.end && fetcher.find[FETCH_DEBUG_INFO] &&
	    fetcher.find[FETCH_EXECUTABLE])
		fetcher.client = begin();
	if (!fetcher.client)
		return error_usage("--debuginfod cannot start " LIBRARY);
	*opened = xmalloc(sizeof(fetcher));
	**opened = fetcher;
	return NULL;
}

void fetcher_close(struct fetcher *fetcher)
{
	fetcher->end(fetcher->client);
	free(fetcher);
}

struct error *fetch_by_build_id(struct fetcher *fetcher, enum fetch_kind kind, const char *build_id,
                                struct arena *arena, const char **path)
{
	AUTO_FREE char *found = NULL;
	/* A size of 0 says that the build-id is in hex. */
	int fd = fetcher->find[kind](fetcher->client, (const unsigned char *)build_id, 0, &found);

	if (fd == -ENOENT)
		return error_new("no debuginfod server has it");
	if (fd < 0)
		return error_new("debuginfod: %s", strerror(-fd));
	close(fd);
	*path = arena_strdup(arena, found);
	return NULL;
}
