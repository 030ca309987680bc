/*
 * The DWARF reader and all that indexes through it; what it packs must unpack. The input is the
 * sections in the order below, with a separator between them.
 */
#include <assert.h>

#include "base/memory.h"
#include "facts/body_pack.h"
#include "index/dwarf/image.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char separator[] = "--section--";

/* A copy of its own, so that reading past a section's end is caught. */
static struct bytes next_section(struct reader *in)
{
	const uint8_t *end = memmem(in->next, reader_left(in), separator, strlen(separator));
	struct bytes section = read_bytes(in, end ? (size_t)(end - in->next) : reader_left(in));

	read_bytes(in, strlen(separator));
	section.data = memcpy(xmalloc(section.size), section.data, section.size);
	return section;
}

static void check_facts(struct image_facts *facts)
{
	CLEANUP(compressor_free) struct compressor compressor = { 0 };
	AUTO_VEC u64_vec references = { 0 };
	struct bytes plain;

	vec_for_each(chunk, &facts->chunks)
		assert(decompress_bytes(&compressor, &facts->arena, chunk->packed, &plain) &&
		       chunk_unpack(chunk->kind, chunk->key, plain, &facts->arena));
	vec_for_each(body, &facts->bodies)
		assert(body_unpack(0, body, &facts->arena));
	vec_for_each(type, &facts->types)
		assert(type_list_references(*type, &references));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct section sections[] = {
		{ ".text", 0xffffffff81000000, 0x1000, .is_code = true },
		{ ".data", 0xffffffff81001000, 0x100000, .is_writable = true },
	};
	struct dwarf_sections input = { .sections = &(section_vec){ sections, 2, 2 },
		                        .frames = { .address_size = 8,
		                                    .is_eh_frame = size % 8 == 0 } };
	struct dwarf_file *file = &input.file;
	struct bytes *parts[] = { &file->info,        &file->abbrev,   &file->str,
		                  &file->str_offsets, &file->addr,     &file->line,
		                  &file->line_str,    &file->ranges,   &file->rnglists,
		                  &file->loc,         &file->loclists, &input.frames.bytes };
	struct reader in = reader_of((struct bytes){ data, size });
	struct image_facts facts = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		*parts[i] = next_section(&in);

	CLEANUP(error_free_p) struct error *error = index_dwarf_sections(&input, NULL, &facts);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		free((void *)parts[i]->data);
	if (!error)
		check_facts(&facts);
	arena_free(&facts.arena);
	return 0;
}
