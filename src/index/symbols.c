#include "index/symbols.h"

#include "base/str.h"
#include "facts/streams.h"
#include "facts/symbol_pack.h"

enum {
	SYMBOLS_PER_CHUNK = 256
};

/* Labels that only the assembler, the linker or the module loader uses. */
static bool is_internal_label(const struct symbol *symbol, bool in_code)
{
	static const char *const prefixes[] = { ".L", "__crc_", "__kstrtab_", "__kstrtabns_" };

	if (symbol->type == SYMBOL_FUNCTION || (in_code && symbol->in_kallsyms))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (starts_with(symbol->name, prefixes[i]))
			return true;
	/* Mapping symbols and local labels, also behind a prefix such as __efistub_. */
	return !symbol->in_kallsyms && symbol->type == SYMBOL_UNTYPED &&
	       (strchr(symbol->name, '$') || strstr(symbol->name, "_.L"));
}

static place_t first_in_kallsyms(const symbol_vec *symbols, size_t from, size_t *found)
{
	for (*found = MAX(*found, from); *found < symbols->count; ++*found)
		if (symbols->items[*found].in_kallsyms)
			return symbols->items[*found].place;
	return NOWHERE;
}

static void pack_chunks(const symbol_vec *symbols, struct image_facts *facts)
{
	CLEANUP(chunk_writer_free) struct chunk_writer writer = { .arena = &facts->arena };
	struct symbol_chunk chunk = { 0 };
	size_t ahead = 0;

	for (size_t start = 0, end; start < symbols->count; start = end) {
		end = MIN(start + SYMBOLS_PER_CHUNK, symbols->count);
		while (end < symbols->count &&
		       symbols->items[end].place == symbols->items[end - 1].place)
			end++;
		chunk.symbols =
			(symbol_vec){ .items = &symbols->items[start], .count = end - start };
		chunk.next = end < symbols->count ? symbols->items[end].place : NOWHERE;
		chunk.next_in_kallsyms = first_in_kallsyms(symbols, end, &ahead);

		size_t middle = symbol_chunk_pack(&chunk, &writer.plain);
		vec_push_in(&facts->arena, &facts->chunks,
		            chunk_writer_finish_halves(&writer, middle, CHUNK_SYMBOLS,
		                                       symbols->items[start].place));
		vec_for_each(symbol, &chunk.symbols)
			if (symbol->in_kallsyms)
				chunk.previous_in_kallsyms = symbol->place;
	}
}

struct error *index_symbols(struct elf_image *elf, struct image_facts *facts)
{
	const symbol_vec *all;

	TRY(elf_symbols(elf, &all));
	vec_reserve_in(&facts->arena, &facts->symbols, all->count);
	vec_for_each(symbol, all) {
		if (is_internal_label(symbol,
		                      section_of(elf_sections(elf), symbol->place)->is_code))
			continue;
		vec_push_in(&facts->arena, &facts->symbols, *symbol)->name =
			arena_strdup(&facts->arena, symbol->name);
	}
	pack_chunks(&facts->symbols, facts);
	vec_sort(&facts->symbols, compare_symbols_by_name);
	return NULL;
}
