/* The files of this host's tracefs. Only `trace` uses them. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* Sets `root` to where it is mounted. Says in words why probes cannot be added, if they cannot. */
MUST_CHECK struct error *tracefs_find(const char **root);

/* The text of a file of tracefs or procfs, in `arena`; "" if it cannot be read. */
char *read_kernel_file(struct arena *arena, const char *folder, const char *name);

/* Appends, since truncating kprobe_events would delete everyone's probes. False sets errno. */
bool append_kernel_file(const char *folder, const char *name, const char *text);
