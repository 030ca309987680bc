#include "index/code/index.h"

#include "base/compress.h"
#include "index/code/map.h"

enum {
	PIECE_CALLS_PER_CHUNK = 1024,
	JUMPS_PER_CHUNK = 2048,
};

struct chunk_writer {
	struct image_facts *facts;
	struct compressor compressor;
	struct buffer plain;
};

static void flush_chunk(struct chunk_writer *writer, enum chunk_kind kind, uint64_t key)
{
	struct arena *arena = &writer->facts->arena;
	struct bytes packed =
		compress_bytes(&writer->compressor, arena, buffer_bytes(&writer->plain));

	vec_push_in(arena, &writer->facts->chunks, (struct chunk){ kind, key, packed });
	writer->plain.size = 0;
}

static void write_text(struct chunk_writer *writer, const struct code_text *text, unsigned unit)
{
	size_t span = CODE_CHUNK_SPAN / unit;

	for (size_t first = 0; first < text->unit_count; first += span) {
		code_pack(text->marks + first, MIN(span, text->unit_count - first), unit,
		          &writer->plain);
		flush_chunk(writer, CHUNK_CODE, text->start + first * unit);
	}
}

static int compare_piece_calls(const void *left, const void *right)
{
	const struct split_call *a = left, *b = right;

	return a->piece != b->piece ? COMPARE(a->piece, b->piece) : COMPARE(a->caller, b->caller);
}

static void write_piece_calls(struct chunk_writer *writer, split_call_vec *calls)
{
	vec_sort(calls, compare_piece_calls);
	for (size_t first = 0, end; first < calls->count; first = end) {
		end = MIN(first + PIECE_CALLS_PER_CHUNK, calls->count);
		end = vec_upper_bound(calls, piece, calls->items[end - 1].piece);
		split_calls_pack(&calls->items[first], end - first, &writer->plain);
		flush_chunk(writer, CHUNK_SPLIT_CALLS, calls->items[first].piece);
	}
}

static void write_jumps(struct chunk_writer *writer, const jump_vec *jumps)
{
	for (size_t first = 0, end; first < jumps->count; first = end) {
		end = MIN(first + JUMPS_PER_CHUNK, jumps->count);
		end = vec_upper_bound(jumps, place, jumps->items[end - 1].place);
		jumps_pack(&jumps->items[first], end - first, &writer->plain);
		flush_chunk(writer, CHUNK_JUMPS, jumps->items[first].place);
	}
}

static void write_chunks(struct code_map *map, struct image_facts *facts)
{
	struct chunk_writer writer = { .facts = facts };

	for (size_t i = 0; i < map->text_count; i++)
		write_text(&writer, &map->texts[i], map->rules->unit);
	code_ranges_pack(&map->zones, &writer.plain);
	flush_chunk(&writer, CHUNK_CODE_RANGES, 0);
	write_piece_calls(&writer, &map->piece_calls);
	write_jumps(&writer, &map->jumps);
	compressor_free(&writer.compressor);
	buffer_free(&writer.plain);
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
	scan_instructions(&map);
	TRY(mark_boot_patches(&map));
	TRY(mark_table_sites(&map, &facts->notes, &facts->arena));
	mark_switch_targets(&map);
	finish_jumps(&map);
	TRY(find_code_ranges(&map));
	write_chunks(&map, facts);
	return NULL;
}
