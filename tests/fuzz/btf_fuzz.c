/*
 * The BTF parser, and all that packs what it gives; that must unpack to the same. The input is a
 * .BTF section, after a .BTF.base and a separator if it has one.
 */
#include <assert.h>

#include "base/memory.h"
#include "index/btf/index.h"
#include "index/btf/trim.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char separator[] = "--section--";

static void check_page(const struct btf_type_page *page, const struct btf_file *file)
{
	for (size_t i = 0; i < page->types.count; i++) {
		const struct btf_type *a = &page->types.items[i];
		const struct btf_type *b = &file->types.items[page->first + i];

		assert(a->kind == b->kind && a->flags == b->flags && a->name == b->name &&
		       a->size == b->size && a->type == b->type &&
		       a->members.count == b->members.count);
		for (size_t j = 0; j < a->members.count; j++) {
			struct btf_member x = a->members.items[j], y = b->members.items[j];

			assert(x.name == y.name && x.type == y.type && x.value == y.value &&
			       x.bit_size == y.bit_size);
		}
	}
}

static void check_packing(struct btf_file *file, struct btf_options options, struct arena *arena)
{
	CLEANUP(chunk_writer_free) struct chunk_writer writer = { .arena = arena };
	AUTO_VEC chunk_vec chunks = { 0 };
	struct bytes plain;

	pack_btf(file, options, &writer, &chunks);
	vec_for_each(chunk, &chunks) {
		assert(decompress_bytes(&writer.compressor, arena, chunk->packed, &plain));

		const void *unpacked = chunk_unpack(chunk->kind, chunk->key, plain, arena);
		assert(unpacked);
		if (chunk->kind == CHUNK_BTF_TYPES)
			check_page(unpacked, file);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	const uint8_t *end = memmem(data, size, separator, strlen(separator));
	size_t base_size = end ? (size_t)(end - data) : 0;
	size_t skipped = end ? base_size + strlen(separator) : 0;
	/* A copy of its own, so that reading past its end is caught. */
	AUTO_FREE uint8_t *base = memcpy(xmalloc(base_size + !base_size), data, base_size);
	struct bytes section = { data + skipped, size - skipped };
	struct btf_file file;
	CLEANUP(error_free_p)
	struct error *error =
		end ? parse_btf_with_base(section, (struct bytes){ base, base_size }, &arena, &file)
		    : parse_btf(section, &arena, &file);

	if (error)
		return 0;
	check_packing(&file, (struct btf_options){ .is_module = true }, &arena);
	if (!file.is_split)
		trim_btf(&file, &arena);
	check_packing(&file, (struct btf_options){ .has_dwarf = true }, &arena);
	return 0;
}
