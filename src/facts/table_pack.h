/*
 * Several kinds of chunk are sorted tables of three numbers:
 *
 *   kind                 key                  first                     second
 *   CHUNK_BODY_RANGES    start                size                      body id
 *   CHUNK_FRAMES         place                register + 1; 0 if none   offset
 *   CHUNK_SAME_FILE      a static function    see image_earlier_in_file 0
 *   CHUNK_GLOBAL_NAMES   global_name_key      unit id                   0
 *   CHUNK_TAGS           a type id's prefix   the rest of the id        unit id + 1; 0 if unlisted
 *   CHUNK_TYPE_NAMES     see typedef_key      a typedef or an enum      as for CHUNK_TAGS
 *   CHUNK_BTF_NAMES      btf_name_key         a BTF type's index        0
 *
 * So are CHUNK_DUPLICATED_ENTRIES (see duplicated_entry_row), CHUNK_BTF_TAGS (facts/btf.h), and two
 * kinds in facts/call.h.
 */
#pragma once

#include "base/hash.h"
#include "facts/function.h"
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

/* Of CHUNK_TAGS or CHUNK_TYPE_NAMES. */
static inline type_id table_row_type(enum chunk_kind kind, const struct table_row *row)
{
	return kind == CHUNK_TAGS ? tag_row_definition(row) : row->first;
}

/* The same as the prefix of a tag of that name. */
static inline uint64_t typedef_key(const char *name)
{
	return hash_string(name) >> TAG_PREFIX_SHIFT;
}

/* Only the first word counts. An enum's constants mostly share it, so an enum takes few rows. */
static inline uint64_t enumerator_key(const char *name)
{
	name += strspn(name, "_");
	return hash_bytes(name, strcspn(name, "_"), 1) >> TAG_PREFIX_SHIFT;
}

/* By function first, so that a probe of one name reads few chunks. */
static inline uint64_t duplicated_entry_key(const struct body *body, uint32_t instance)
{
	return (uint64_t)body->instances.items[instance].function << 31 | body->id;
}

static inline struct table_row duplicated_entry_row(const struct body *body,
                                                    struct duplicated_entry entry)
{
	return (struct table_row){ duplicated_entry_key(body, entry.instance),
		                   entry.place - body->instances.items[entry.instance].entry,
		                   (uint64_t)entry.instance << 17 | (uint64_t)entry.view << 1 |
		                           entry.is_ambiguous };
}

/* `place` still counts from the copy's named entry. */
static inline struct duplicated_entry duplicated_entry_of(const struct table_row *row)
{
	return (struct duplicated_entry){ (uint32_t)(row->second >> 17), row->first,
		                          (uint16_t)(row->second >> 1), row->second & 1 };
}

/* Sorts the rows, and appends their chunks to a heap vector. Equal keys share a chunk. */
void table_pack(table *rows, enum chunk_kind kind, struct chunk_writer *writer, chunk_vec *chunks);

/* Gives a table. */
chunk_unpacker table_unpack;
