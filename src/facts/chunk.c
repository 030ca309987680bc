#include "facts/chunk.h"

#include "facts/catalog_pack.h"
#include "facts/code.h"
#include "facts/feature_flags.h"
#include "facts/jump.h"
#include "facts/line_pack.h"
#include "facts/scope_pack.h"
#include "facts/symbol_pack.h"
#include "facts/table_pack.h"

static chunk_unpacker *const unpackers[CHUNK_KIND_LIMIT] = {
	[CHUNK_SYMBOLS] = symbol_chunk_unpack,

	[CHUNK_FUNCTIONS] = functions_unpack,
	[CHUNK_FILES] = files_unpack,
	[CHUNK_UNITS] = units_unpack,
	[CHUNK_BODY_RANGES] = table_unpack,
	[CHUNK_LINES] = lines_unpack,
	[CHUNK_SCOPES] = scopes_unpack,
	[CHUNK_GLOBALS] = scopes_unpack,
	[CHUNK_GLOBAL_NAMES] = table_unpack,
	[CHUNK_TAGS] = table_unpack,
	[CHUNK_FRAMES] = table_unpack,

	[CHUNK_CODE] = code_unpack,
	[CHUNK_CODE_RANGES] = code_ranges_unpack,
	[CHUNK_SPLIT_CALLS] = split_calls_unpack,
	[CHUNK_JUMPS] = jumps_unpack,

	[CHUNK_FEATURES] = feature_flags_unpack,
};

void *chunk_unpack(enum chunk_kind kind, uint64_t key, struct bytes plain, struct arena *arena)
{
	struct reader in = reader_of(plain);

	if ((unsigned)kind >= CHUNK_KIND_LIMIT || !unpackers[kind])
		return NULL;

	void *unpacked = unpackers[kind](&in, key, arena);
	return in.failed || reader_left(&in) ? NULL : unpacked;
}

bool chunk_kind_uses_types(enum chunk_kind kind)
{
	return kind == CHUNK_SCOPES || kind == CHUNK_GLOBALS || kind == CHUNK_TAGS;
}

bool chunk_list_types(enum chunk_kind kind, uint64_t key, struct bytes plain, u64_vec *types)
{
	if (kind != CHUNK_TAGS)
		return !chunk_kind_uses_types(kind) || scopes_list_types(plain, types);

	CLEANUP(arena_free) struct arena arena = { 0 };
	const table *rows = chunk_unpack(kind, key, plain, &arena);
	if (!rows)
		return false;
	vec_for_each(row, rows)
		vec_push(types, tag_row_definition(row));
	return true;
}
