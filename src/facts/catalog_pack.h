/* The packed forms of what is looked up by id: functions, source files and units. */
#pragma once

#include "facts/function.h"
#include "facts/streams.h"

/* What each of the three unpacks to: consecutive items, of the kind's own struct. */
struct catalog_page {
	uint64_t first_id;
	size_t count;
	const void *items;
};

/* Each packs the items with ids from 0, and appends their chunks to a heap vector. */
void functions_pack(const struct function *functions, size_t count, struct chunk_writer *writer,
                    chunk_vec *chunks);
void files_pack(const struct source_file *files, size_t count, struct chunk_writer *writer,
                chunk_vec *chunks);
void units_pack(const struct unit *units, size_t count, struct chunk_writer *writer,
                chunk_vec *chunks);

chunk_unpacker functions_unpack, files_unpack, units_unpack;
