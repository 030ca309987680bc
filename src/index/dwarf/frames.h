/* Call frame information, reduced to the rule for the canonical frame address. */
#pragma once

#include "facts/table_pack.h"
#include "index/dwarf/addresses.h"

struct frame_section {
	struct bytes bytes;
	uint64_t address;
	bool is_eh_frame;
	bool big_endian;
	uint8_t address_size;
};

/* Appends the rows of CHUNK_FRAMES, in order. An entry that cannot be read gives none. */
void read_frames(const struct frame_section *section, struct address_map code, table *rows);
