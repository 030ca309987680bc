/*
 * Call frame information (CFI), reduced to the rule for the canonical frame address (CFA).
 *
 * libdw only splits the section into entries. Its interpreter reads CFI from an ELF handle alone,
 * so it cannot be given the relocated copy of a module's section.
 */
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
