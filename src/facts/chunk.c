#include "facts/chunk.h"

#include "base/buffer.h"
#include "facts/btf.h"
#include "facts/call.h"
#include "facts/catalog_pack.h"
#include "facts/code.h"
#include "facts/feature_flags.h"
#include "facts/jump.h"
#include "facts/label.h"
#include "facts/line_pack.h"
#include "facts/scope_pack.h"
#include "facts/symbol_pack.h"
#include "facts/table_pack.h"

/* By chunk_number. */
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
	[CHUNK_TYPE_NAMES & CHUNK_NUMBER_MASK] = table_unpack,
	[CHUNK_FRAMES] = table_unpack,
	[CHUNK_DUPLICATED_ENTRIES & CHUNK_NUMBER_MASK] = table_unpack,
	[CHUNK_LABELS & CHUNK_NUMBER_MASK] = labels_unpack,

	[CHUNK_CODE] = code_unpack,
	[CHUNK_CODE_RANGES] = code_ranges_unpack,
	[CHUNK_SPLIT_CALLS] = split_calls_unpack,
	[CHUNK_JUMPS] = jumps_unpack,
	[CHUNK_CALLS & CHUNK_NUMBER_MASK] = calls_unpack,
	[CHUNK_CALLERS & CHUNK_NUMBER_MASK] = table_unpack,
	[CHUNK_IMPORT_CALLS & CHUNK_NUMBER_MASK] = table_unpack,
	[CHUNK_SAME_FILE & CHUNK_NUMBER_MASK] = table_unpack,

	[CHUNK_FEATURES] = feature_flags_unpack,

	[CHUNK_BTF_HEADER & CHUNK_NUMBER_MASK] = btf_header_unpack,
	[CHUNK_BTF_TYPES & CHUNK_NUMBER_MASK] = btf_types_unpack,
	[CHUNK_BTF_STRINGS & CHUNK_NUMBER_MASK] = btf_strings_unpack,
	[CHUNK_BTF_NAMES & CHUNK_NUMBER_MASK] = table_unpack,
	[CHUNK_BTF_SYSCALLS & CHUNK_NUMBER_MASK] = syscalls_unpack,
	[CHUNK_BTF_TAGS & CHUNK_NUMBER_MASK] = table_unpack,
};

bool chunk_kind_is_known(enum chunk_kind kind)
{
	return chunk_number(kind) < CHUNK_KIND_LIMIT && unpackers[chunk_number(kind)];
}

enum part chunk_part(enum chunk_kind kind)
{
	enum {
		OLD_KINDS = 50,
		OLD_KINDS_PER_PART = 10
	};

	if (kind >= (enum chunk_kind)OLD_KINDS)
		return (kind >> CHUNK_PART_SHIFT) % MAX_PARTS;
	return kind == CHUNK_TAGS ? PART_TYPES : kind / OLD_KINDS_PER_PART;
}

bool chunk_decompress(struct compressor *compressor, struct arena *arena, const struct chunk *chunk,
                      struct bytes *plain)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	CLEANUP(buffer_free) struct buffer joined = { 0 };

	for (size_t i = 0; i < chunk->base_count; i++) {
		struct bytes base;

		if (!decompress_bytes(compressor, &scratch, chunk->bases[i], &base))
			return false;
		buffer_append(&joined, base.data, base.size);
	}
	return decompress_delta(compressor, arena, chunk->packed, buffer_bytes(&joined), plain);
}

void *chunk_unpack(enum chunk_kind kind, uint64_t key, struct bytes plain, struct arena *arena)
{
	struct reader in = reader_of(plain);

	if (!chunk_kind_is_known(kind))
		return NULL;

	void *unpacked = unpackers[chunk_number(kind)](&in, key, arena);
	return in.failed || reader_left(&in) ? NULL : unpacked;
}

bool chunk_kind_uses_types(enum chunk_kind kind)
{
	return kind == CHUNK_SCOPES || kind == CHUNK_GLOBALS || kind == CHUNK_TAGS ||
	       kind == CHUNK_TYPE_NAMES || kind & CHUNK_LISTS_TYPES;
}

bool chunk_list_types(enum chunk_kind kind, uint64_t key, struct bytes plain, u64_vec *types)
{
	if (kind != CHUNK_TAGS && kind != CHUNK_TYPE_NAMES)
		return !chunk_kind_uses_types(kind) || scopes_list_types(plain, types);

	CLEANUP(arena_free) struct arena arena = { 0 };
	const table *rows = chunk_unpack(kind, key, plain, &arena);
	if (!rows)
		return false;
	vec_for_each(row, rows)
		vec_push(types, table_row_type(kind, row));
	return true;
}
