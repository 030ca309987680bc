/*
 * Only its own object file can branch to a static function. BTF names no files, so this tells where
 * one file's code ends (query/btf_owner.c).
 */
#include "facts/clone_suffix.h"
#include "facts/table_pack.h"
#include "index/code/map.h"

void mark_function_entries(struct code_map *map)
{
	/* Without the marks, nothing is recorded. */
	if (!elf_has_section(map->elf, ".BTF") || elf_has_section(map->elf, ".debug_info"))
		return;
	vec_for_each(symbol, map->symbols)
		if (symbol->in_kallsyms && !has_clone_suffix(symbol->name, "cold"))
			code_set_flags(map, symbol->place,
			               symbol->binding == BINDING_LOCAL ? INSN_LOCAL_ENTRY
			                                                : INSN_GLOBAL_ENTRY);
}

static bool is_static_entry(const struct code_map *map, place_t place)
{
	const uint32_t *flags = code_flags_at(map, place);

	return flags && (*flags & (INSN_LOCAL_ENTRY | INSN_GLOBAL_ENTRY)) == INSN_LOCAL_ENTRY;
}

void record_same_file(struct code_map *map, place_t caller, place_t callee)
{
	struct range pair = { MIN(caller, callee), MAX(caller, callee) };

	if (caller != callee && place_section(caller) == place_section(callee) &&
	    is_static_entry(map, callee) && is_static_entry(map, pair.end))
		vec_push(&map->same_file_pairs, pair);
}

static int compare_pairs(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return COMPARE(a->end, b->end) ?: COMPARE(a->start, b->start);
}

void write_same_file_pairs(struct code_map *map, struct chunk_writer *writer, chunk_vec *out)
{
	AUTO_VEC chunk_vec chunks = { 0 };
	AUTO_VEC table rows = { 0 };

	vec_sort(&map->same_file_pairs, compare_pairs);
	vec_for_each(pair, &map->same_file_pairs)
		if (!rows.count || vec_last(&rows)->key != pair->end)
			vec_push(&rows, { .key = pair->end, .first = pair->end - pair->start });
	table_pack(&rows, CHUNK_SAME_FILE, writer, &chunks);
	vec_for_each(chunk, &chunks)
		vec_push_in(writer->arena, out, *chunk);
}
