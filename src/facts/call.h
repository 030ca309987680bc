/*
 * The calls that code makes. CHUNK_CALLS has them by place. Two tables (facts/table_pack.h) lead
 * back from a callee:
 *
 *   kind                 key                first              second
 *   CHUNK_CALLERS        the callee's place the call's place   its flags
 *   CHUNK_IMPORT_CALLS   import_key         the call's place   0
 */
#pragma once

#include "base/hash.h"
#include "facts/place.h"
#include "facts/streams.h"

/* Stored. */
enum call_flag {
	CALL_IS_TAIL = 1 << 0,        /* a jump to another function */
	CALL_IS_CONDITIONAL = 1 << 1, /* of a tail call: the next instruction may run instead */
	CALL_IS_PATCHED = 1 << 2,     /* boot-time patching decides whether it is made */
};

/* With neither `callee` nor `import`, it goes through a pointer. */
struct call {
	place_t place;
	place_t callee;     /* the start of a function of the same image */
	const char *import; /* the name of a module's undefined symbol */
	unsigned flags;     /* enum call_flag */
};
/* CHUNK_CALLS, by place. */
typedef VEC(struct call) call_vec;

static inline bool call_is_direct(const struct call *call)
{
	return call->callee || call->import;
}

/* Short, to keep the index of modules small. The call at the row's place has the name itself. */
static inline uint64_t import_key(const char *name)
{
	return hash_string(name) >> 41;
}

/* Appends the chunks of all three kinds to a heap vector. The calls are sorted by place. */
void calls_pack(const call_vec *calls, struct chunk_writer *writer, chunk_vec *chunks);
chunk_unpacker calls_unpack;
