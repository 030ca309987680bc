/*
 * Bulk facts are packed into chunks of a few kilobytes, so that a query unpacks only what it
 * touches. A chunk's key is that of its first item: a look-up takes the last chunk at or below.
 */
#pragma once

#include "base/reader.h"
#include "base/vec.h"
#include "facts/part.h"

/* Stored, so never renumbered. The tens are the part that the chunk belongs to. */
enum chunk_kind {
	CHUNK_SYMBOLS = 0, /* by place */

	CHUNK_FUNCTIONS = 10,    /* by function id */
	CHUNK_FILES = 11,        /* by file id */
	CHUNK_UNITS = 12,        /* by unit id */
	CHUNK_BODY_RANGES = 13,  /* by place */
	CHUNK_LINES = 14,        /* by place */
	CHUNK_SCOPES = 15,       /* by body id */
	CHUNK_GLOBALS = 16,      /* by unit id */
	CHUNK_GLOBAL_NAMES = 17, /* by hash of the name */
	CHUNK_TAGS = 18,         /* by tag prefix */
	CHUNK_FRAMES = 19,       /* by place */

	CHUNK_CODE = 20,        /* by place */
	CHUNK_CODE_RANGES = 21, /* one, with key 0 */
	CHUNK_SPLIT_CALLS = 22, /* by the place of the piece */
	CHUNK_JUMPS = 23,       /* by place */

	CHUNK_FEATURES = 40, /* one, with key 0 */

	CHUNK_KIND_LIMIT = 10 * PART_COUNT
};

static inline enum part chunk_part(enum chunk_kind kind)
{
	return (enum part)(kind / 10);
}

struct chunk {
	enum chunk_kind kind;
	uint64_t key;        /* below 2^63, as SQLite's integers are signed */
	struct bytes packed; /* from compress_bytes */
};
typedef VEC(struct chunk) chunk_vec;

/* Reads one kind. The bytes are untrusted: on damage it calls reader_fail. */
typedef void *chunk_unpacker(struct reader *in, uint64_t key, struct arena *arena);

/*
 * Unpacks decompressed bytes into `arena`; the result may point into `plain`. NULL if they are
 * damaged, or the kind is unknown.
 */
void *chunk_unpack(enum chunk_kind kind, uint64_t key, struct bytes plain, struct arena *arena);

/* Whether chunks of this kind name types, and which: the roots from which types are reachable. */
bool chunk_kind_uses_types(enum chunk_kind kind);
MUST_CHECK bool chunk_list_types(enum chunk_kind kind, uint64_t key, struct bytes plain,
                                 u64_vec *types);
