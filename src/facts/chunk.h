/*
 * Bulk facts are packed into chunks of a few kilobytes, so that a query unpacks only what it
 * touches. A chunk's key is that of its first item: a look-up takes the last chunk at or below.
 */
#pragma once

#include "base/compress.h"
#include "base/reader.h"
#include "base/vec.h"
#include "facts/part.h"

/*
 * A kind's value tells how to keep its chunks, so that a dbgidx that does not know the kind can
 * still verify, copy and remove them. Make a new one with CHUNK_KIND, from a number that no other
 * kind has, starting at 50.
 */
enum {
	CHUNK_NUMBER_MASK = 0xff,
	CHUNK_PART_SHIFT = 8,
	/* The first stream holds the ids of all the types that the chunk uses, of 8 bytes each. */
	CHUNK_LISTS_TYPES = 0x4000,
	/* It is a table (facts/table_pack.h), and the modules that have a key can be looked up. */
	CHUNK_IS_INDEXED = 0x8000,
	MAX_CHUNK_KIND = 0xffff,
};
#define CHUNK_KIND(number, part, flags) ((number) | (part) << CHUNK_PART_SHIFT | (flags))

/* Stored, so never renumbered. Those below 50 are older than CHUNK_KIND. */
enum chunk_kind {
	CHUNK_SYMBOLS = 0, /* by place */

	CHUNK_FUNCTIONS = 10,    /* by function id */
	CHUNK_FILES = 11,        /* by file id */
	CHUNK_UNITS = 12,        /* by unit id */
	CHUNK_BODY_RANGES = 13,  /* by place */
	CHUNK_LINES = 14,        /* by place */
	CHUNK_SCOPES = 15,       /* by body id */
	CHUNK_GLOBALS = 16,      /* by unit id; one chunk has those of several units */
	CHUNK_GLOBAL_NAMES = 17, /* by hash of the name */
	CHUNK_TAGS = 18,         /* by tag prefix */
	CHUNK_FRAMES = 19,       /* by place */

	CHUNK_CODE = 20,                                /* by place */
	CHUNK_CODE_RANGES = 21,                         /* one, with key 0 */
	CHUNK_SPLIT_CALLS = 22,                         /* by the place of the `.part` symbol */
	CHUNK_JUMPS = 23,                               /* by place */
	CHUNK_SAME_FILE = CHUNK_KIND(78, PART_CODE, 0), /* by place */

	CHUNK_FEATURES = 40, /* one, with key 0 */

	/* By function id, then body id. */
	CHUNK_DUPLICATED_ENTRIES = CHUNK_KIND(57, PART_DWARF, 0),
	CHUNK_LABELS = CHUNK_KIND(58, PART_DWARF, 0), /* by body id */

	/* See facts/call.h. */
	CHUNK_CALLS = CHUNK_KIND(62, PART_CODE, 0),
	CHUNK_CALLERS = CHUNK_KIND(63, PART_CODE, 0),
	CHUNK_IMPORT_CALLS = CHUNK_KIND(64, PART_CODE, CHUNK_IS_INDEXED),

	/* By hash of a name. Its rows hold type ids, as those of CHUNK_TAGS do. */
	CHUNK_TYPE_NAMES = CHUNK_KIND(69, PART_TYPES, CHUNK_IS_INDEXED),

	CHUNK_BTF_HEADER = CHUNK_KIND(70, PART_BTF, 0),   /* one, with key 0 */
	CHUNK_BTF_TYPES = CHUNK_KIND(71, PART_BTF, 0),    /* by index */
	CHUNK_BTF_STRINGS = CHUNK_KIND(72, PART_BTF, 0),  /* by offset */
	CHUNK_BTF_NAMES = CHUNK_KIND(73, PART_BTF, 0),    /* by hash of the name */
	CHUNK_BTF_SYSCALLS = CHUNK_KIND(74, PART_BTF, 0), /* one, with key 0 */
	CHUNK_BTF_TAGS = CHUNK_KIND(75, PART_BTF, CHUNK_IS_INDEXED),

	CHUNK_KIND_LIMIT = 80 /* above the number of every kind */
};

static inline unsigned chunk_number(enum chunk_kind kind)
{
	return kind & CHUNK_NUMBER_MASK;
}

bool chunk_kind_is_known(enum chunk_kind kind);
/* Of an unknown kind too. */
enum part chunk_part(enum chunk_kind kind);

enum {
	MAX_BASES = 2 /* chunks of two builds seldom start at the same item, so one overlaps two */
};

struct chunk {
	enum chunk_kind kind;
	uint64_t key;        /* below 2^63, as SQLite's integers are signed */
	struct bytes packed; /* from compress_bytes, or from compress_delta if it has bases */
	size_t base_count;
	const struct bytes *bases; /* whole frames; only a chunk read from a cache has them */
};
typedef VEC(struct chunk) chunk_vec;

/* Of a whole chunk or a delta. False if it is corrupt, or one of its bases is. */
MUST_CHECK bool chunk_decompress(struct compressor *compressor, struct arena *arena,
                                 const struct chunk *chunk, struct bytes *plain);

/* Reads one kind. The bytes are untrusted: on corruption it calls reader_fail. */
typedef void *chunk_unpacker(struct reader *in, uint64_t key, struct arena *arena);

/*
 * Unpacks decompressed bytes into `arena`; the result may point into `plain`. NULL if they are
 * corrupt, or the kind is unknown.
 */
void *chunk_unpack(enum chunk_kind kind, uint64_t key, struct bytes plain, struct arena *arena);

/* Whether chunks of this kind name types, and which: the roots from which types are reachable. */
bool chunk_kind_uses_types(enum chunk_kind kind);
MUST_CHECK bool chunk_list_types(enum chunk_kind kind, uint64_t key, struct bytes plain,
                                 u64_vec *types);
