/* Build-ids as lower-case hex strings, allocated in `arena`. */
#pragma once

#include "base/arena.h"
#include "base/reader.h"

const char *hex_string(struct arena *arena, struct bytes bytes);

/* From ELF notes, as a file's section or /sys/kernel/notes has them. NULL if they have none. */
const char *build_id_in_notes(struct reader notes, struct arena *arena);
