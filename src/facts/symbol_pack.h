/* The packed form of CHUNK_SYMBOLS. */
#pragma once

#include "base/buffer.h"
#include "base/reader.h"
#include "facts/symbol.h"

/* Whole groups of symbols, by place. Those that kallsyms has come first in their group. */
struct symbol_chunk {
	symbol_vec symbols; /* at least one */
	/* The nearest symbols in other chunks; NOWHERE if there is none. */
	place_t next;
	place_t next_in_kallsyms;
	place_t previous_in_kallsyms;
};

/* Gives the size of `out` before the names. The chunk's key is the first symbol's place. */
size_t symbol_chunk_pack(const struct symbol_chunk *chunk, struct buffer *out);
void *symbol_chunk_unpack(struct reader *in, uint64_t key, struct arena *arena);
