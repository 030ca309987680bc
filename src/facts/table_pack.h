/*
 * Several kinds of chunk are sorted tables of three numbers:
 *
 *   kind                 key                  first                     second
 *   CHUNK_BODY_RANGES    start                size                      body id
 *   CHUNK_FRAMES         place                register + 1; 0 if none   offset
 *   CHUNK_GLOBAL_NAMES   global_name_key      unit id                   0
 *   CHUNK_TAGS           a type id's prefix   the rest of the id        unit id + 1; 0 if unlisted
 *   CHUNK_BTF_NAMES      btf_name_key         a BTF type's index        0
 */
#pragma once

#include "base/hash.h"
#include "facts/streams.h"
#include "facts/type.h"

struct table_row {
	uint64_t key;
	uint64_t first;
	uint64_t second;
};
typedef VEC(struct table_row) table;

static inline uint64_t global_name_key(const char *name)
{
	return hash_string(name) >> 36;
}

static inline struct table_row tag_row(type_id definition, uint64_t unit_plus_one)
{
	return (struct table_row){ definition >> TAG_PREFIX_SHIFT,
		                   definition & (((type_id)1 << TAG_PREFIX_SHIFT) - 1),
		                   unit_plus_one };
}

static inline type_id tag_row_definition(const struct table_row *row)
{
	return row->key << TAG_PREFIX_SHIFT | row->first;
}

/* Sorts the rows, and appends their chunks to a heap vector. Equal keys share a chunk. */
void table_pack(table *rows, enum chunk_kind kind, struct chunk_writer *writer, chunk_vec *chunks);

/* Gives a table. */
chunk_unpacker table_unpack;
