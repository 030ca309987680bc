/* Finds the files of the running kernel, in the places where distributions put them. */
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include "input/host.h"

/* All memory is the arena's. */
struct running_files {
	struct host host;
	struct arena *arena;
	string_vec paths;
	string_vec notes;
	bool has_debug_package; /* of this very build, so that its modules are too */
};

/* Appends the best file of the host's build, and one with its code if that has none. */
MUST_CHECK struct error *find_running_kernel(struct running_files *files);

struct module_filter {
	bool all;
	bool loaded;
	string_vec names; /* or globs; '-' and '_' are the same */
};

/* Appends modules, once the kernel is found. A loaded module's file must be of that build. */
void find_running_modules(struct running_files *files, struct module_filter filter);
