#include "base/build_id.h"

#include <elf.h>
#include <string.h>

enum {
	MAX_BUILD_ID = 64
};

const char *hex_string(struct arena *arena, struct bytes bytes)
{
	static const char digits[] = "0123456789abcdef";
	char *string = arena_alloc(arena, 2 * bytes.size + 1, 1);

	for (size_t i = 0; i < bytes.size; i++) {
		string[2 * i] = digits[bytes.data[i] >> 4];
		string[2 * i + 1] = digits[bytes.data[i] & 15];
	}
	return string;
}

const char *build_id_in_notes(struct reader notes, struct arena *arena)
{
	while (reader_left(&notes)) {
		uint64_t name_size = read_fixed(&notes, 4), size = read_fixed(&notes, 4);
		uint64_t type = read_fixed(&notes, 4);
		struct bytes name = read_bytes(&notes, (name_size + 3) & ~3ULL);
		struct bytes id = read_bytes(&notes, size);

		if (!notes.failed && type == NT_GNU_BUILD_ID && name_size == sizeof(ELF_NOTE_GNU) &&
		    memcmp(name.data, ELF_NOTE_GNU, name_size) == 0 && size && size <= MAX_BUILD_ID)
			return hex_string(arena, id);
		read_bytes(&notes, -size & 3);
	}
	return NULL;
}
