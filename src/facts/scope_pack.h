/* The packed form of variables: those of some bodies' scopes, or some units' globals. */
#pragma once

#include "base/map.h"
#include "facts/range_model.h"
#include "facts/streams.h"

/*
 * Builds one chunk. Set `writer`, which must not be used for another meanwhile, and leave the rest
 * 0.
 */
struct scope_packer {
	struct chunk_writer *writer;
	size_t body_count;
	struct map declarations;
	struct map types;
	struct scope_cursor {
		place_t data;
		uint64_t declaration;
		uint32_t line;
	} last;
	struct range_model model;
};

/*
 * Adds the next body, whose locations must last until the chunk is finished. A unit's globals are
 * packed as one body: see UNIT_GLOBALS.
 */
void scope_packer_add(struct scope_packer *packer, const scope_vec *scopes);
/* Whether the chunk is as large as a query should have to unpack. */
bool scope_packer_is_full(const struct scope_packer *packer);
struct chunk scope_packer_finish(struct scope_packer *packer, enum chunk_kind kind, uint64_t key);
void scope_packer_free(struct scope_packer *packer);

struct scope_page {
	uint64_t first_id;
	VEC(scope_vec) bodies;
};

/* Gives a struct scope_page. */
chunk_unpacker scopes_unpack;
/* Appends the types that a chunk names, without unpacking the rest. False if it is corrupt. */
bool scopes_list_types(struct bytes plain, u64_vec *types);
