/* A chunk has all numbers first and then all names, which compresses better. */
#include "facts/symbol_pack.h"

enum {
	TYPE_MASK = 3,
	BINDING_SHIFT = 2,
	BINDING_MASK = 3,
	IN_KALLSYMS = 16
};

size_t symbol_chunk_pack(const struct symbol_chunk *chunk, struct buffer *out)
{
	place_t previous = chunk->symbols.items[0].place;

	buffer_put_varint(out, chunk->next);
	buffer_put_varint(out, chunk->next_in_kallsyms);
	buffer_put_varint(out, chunk->previous_in_kallsyms);
	buffer_put_varint(out, chunk->symbols.count);
	vec_for_each(symbol, &chunk->symbols) {
		buffer_put_u8(out, (uint8_t)(symbol->type | symbol->binding << BINDING_SHIFT |
		                             (symbol->in_kallsyms ? IN_KALLSYMS : 0)));
		buffer_put_varint(out, symbol->place - previous);
		buffer_put_varint(out, symbol->size);
		previous = symbol->place;
	}

	size_t middle = out->size;
	vec_for_each(symbol, &chunk->symbols)
		buffer_put_string(out, symbol->name);
	return middle;
}

static struct symbol read_symbol(struct reader *in, place_t previous)
{
	uint8_t flags = read_u8(in);
	struct symbol symbol = { .type = flags & TYPE_MASK,
		                 .binding = flags >> BINDING_SHIFT & BINDING_MASK,
		                 .in_kallsyms = flags & IN_KALLSYMS };

	symbol.place = previous + read_varint(in);
	symbol.size = (uint32_t)read_varint(in);
	if (symbol.place < previous || symbol.type > SYMBOL_OBJECT || symbol.binding > BINDING_WEAK)
		reader_fail(in);
	return symbol;
}

void *symbol_chunk_unpack(struct reader *in, uint64_t key, struct arena *arena)
{
	struct symbol_chunk *chunk = arena_new(arena, struct symbol_chunk);
	place_t last = key;

	chunk->next = read_varint(in);
	chunk->next_in_kallsyms = read_varint(in);
	chunk->previous_in_kallsyms = read_varint(in);

	size_t count = read_count(in);
	vec_reserve_in(arena, &chunk->symbols, count);
	for (size_t i = 0; i < count && !in->failed; i++)
		last = vec_push_in(arena, &chunk->symbols, read_symbol(in, last))->place;
	vec_for_each(symbol, &chunk->symbols)
		symbol->name = read_string(in);

	/* Readers follow these links, so they must not form a cycle. */
	if (!chunk->symbols.count || chunk->symbols.items[0].place != key ||
	    chunk->previous_in_kallsyms >= key || (chunk->next && chunk->next <= last) ||
	    (chunk->next_in_kallsyms && chunk->next_in_kallsyms <= last))
		reader_fail(in);
	return chunk;
}
