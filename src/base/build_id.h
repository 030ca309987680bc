/* Build-ids as text: lower-case hex, in `arena`. */
#pragma once

#include "base/arena.h"
#include "base/reader.h"

const char *hex_text(struct arena *arena, struct bytes bytes);

/* From ELF notes, as a file's section or /sys/kernel/notes has them. NULL if they have none. */
const char *build_id_in_notes(struct reader notes, struct arena *arena);
