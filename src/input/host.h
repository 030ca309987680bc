/* What this host says of the kernel that it runs. */
#pragma once

#include "base/arena.h"

struct host {
	const char *release;
	const char *build_id; /* NULL if /sys/kernel/notes does not give it */
	const char *banner;   /* NULL without /proc/version */
};

struct host host_identify(struct arena *arena);

/* NULL unless a module of this name is loaded, and has a build-id. */
const char *loaded_module_build_id(struct arena *arena, const char *name);
