#include "index/code/index.h"

#include "facts/streams.h"
#include "index/code/map.h"

enum {
	SPLIT_CALLS_PER_CHUNK = 1024,
	JUMPS_PER_CHUNK = 2048,
};

struct code_output {
	chunk_vec *chunks;
	struct chunk_writer writer;
};

static void flush_chunk(struct code_output *out, enum chunk_kind kind, uint64_t key)
{
	vec_push_in(out->writer.arena, out->chunks,
	            chunk_writer_finish_plain(&out->writer, kind, key));
}

static void write_section(struct code_output *out, const struct code_section *section,
                          unsigned unit)
{
	size_t span = CODE_CHUNK_SPAN / unit;

	for (size_t first = 0; first < section->unit_count; first += span) {
		code_pack(section->flags + first, MIN(span, section->unit_count - first), unit,
		          &out->writer.plain);
		flush_chunk(out, CHUNK_CODE, section->start + first * unit);
	}
}

static int compare_split_calls(const void *left, const void *right)
{
	const struct split_call *a = left, *b = right;

	return a->callee != b->callee ? COMPARE(a->callee, b->callee)
	                              : COMPARE(a->caller, b->caller);
}

static void write_split_calls(struct code_output *out, split_call_vec *calls)
{
	vec_sort(calls, compare_split_calls);
	for (size_t first = 0, end; first < calls->count; first = end) {
		end = MIN(first + SPLIT_CALLS_PER_CHUNK, calls->count);
		end = vec_upper_bound(calls, callee, calls->items[end - 1].callee);
		split_calls_pack(&calls->items[first], end - first, &out->writer.plain);
		flush_chunk(out, CHUNK_SPLIT_CALLS, calls->items[first].callee);
	}
}

static void write_jumps(struct code_output *out, const jump_vec *jumps)
{
	for (size_t first = 0, end; first < jumps->count; first = end) {
		end = MIN(first + JUMPS_PER_CHUNK, jumps->count);
		end = vec_upper_bound(jumps, place, jumps->items[end - 1].place);

		size_t middle = jumps_pack(&jumps->items[first], end - first, &out->writer.plain);
		vec_push_in(out->writer.arena, out->chunks,
		            chunk_writer_finish_halves(&out->writer, middle, CHUNK_JUMPS,
		                                       jumps->items[first].place));
	}
}

static void write_calls(struct code_output *out, const call_vec *calls)
{
	AUTO_VEC chunk_vec chunks = { 0 };

	calls_pack(calls, &out->writer, &chunks);
	vec_for_each(chunk, &chunks)
		vec_push_in(out->writer.arena, out->chunks, *chunk);
}

static void write_chunks(struct code_map *map, struct image_facts *facts)
{
	struct code_output out = { &facts->chunks, { .arena = &facts->arena } };

	for (size_t i = 0; i < map->section_count; i++)
		write_section(&out, &map->sections[i], map->rules->unit);
	code_ranges_pack(&map->ranges, &out.writer.plain);
	flush_chunk(&out, CHUNK_CODE_RANGES, 0);
	write_split_calls(&out, &map->split_calls);
	write_jumps(&out, &map->jumps);
	write_calls(&out, &map->calls);
	write_same_file_pairs(map, &out.writer, out.chunks);
	chunk_writer_free(&out.writer);
}

uint8_t code_rank(struct elf_image *elf)
{
	/* Without symbols, neither the tables nor the start of an instruction can be found. */
	if (!elf_arch(elf)->code || !elf_has_symbols(elf))
		return 0;

	bool lacks_code = false;
	vec_for_each(section, elf_sections(elf)) {
		if (!section->is_code || !section->size)
			continue;
		if (elf_has_section(elf, section->name))
			return CODE_FROM_BYTES;
		lacks_code = true;
	}
	return lacks_code ? CODE_FROM_SYMBOLS : CODE_FROM_BYTES;
}

struct error *index_code(struct elf_image *elf, struct image_facts *facts)
{
	CLEANUP(code_map_close) struct code_map map = { 0 };

	TRY(code_map_open(&map, elf));
	mark_callees(&map);
	mark_function_entries(&map);
	scan_instructions(&map);
	TRY(mark_boot_patches(&map));
	TRY(mark_table_sites(&map, &facts->notes, &facts->arena));
	mark_switch_targets(&map);
	finish_jumps(&map);
	TRY(find_code_ranges(&map));
	write_chunks(&map, facts);
	return NULL;
}
