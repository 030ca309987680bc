#include "index/btf/index.h"

#include "facts/table_pack.h"
#include "index/btf/split.h"
#include "index/btf/syscalls.h"
#include "index/btf/units.h"
#include "index/index.h"

enum {
	/* Of zstd. It saves a tenth, in time that is not felt while the DWARF is being indexed. */
	LEVEL_BESIDE_DWARF = 6
};

uint8_t btf_rank(const struct elf_image *elf)
{
	if (elf_has_section(elf, ".BTF"))
		return BTF_FROM_SECTION;
	return elf_has_section(elf, ".modinfo") && elf_image_kind(elf) == IMAGE_MODULE
	               ? BTF_KNOWN_ABSENT
	               : 0;
}

static uint64_t key_of(const struct btf_file *file, const struct btf_header *header, uint32_t name)
{
	uint32_t first = header->base.strings_size;

	if (name < first || name - first >= file->strings.size)
		return BTF_NAME_IN_BASE;
	return btf_name_key((const char *)file->strings.data + (name - first));
}

static bool is_found_by_name(enum btf_kind kind)
{
	return kind != BTF_OTHER && kind != BTF_FWD && kind != BTF_DATASEC &&
	       kind != BTF_DECL_TAG && kind != BTF_TYPE_TAG;
}

static void pack_names(const struct btf_file *file, const struct btf_header *header,
                       bool only_functions, struct chunk_writer *writer, chunk_vec *chunks)
{
	AUTO_VEC table rows = { 0 };

	for (size_t i = 0; i < file->types.count; i++) {
		const struct btf_type *type = &file->types.items[i];

		if (only_functions ? type->kind != BTF_FUNC : !is_found_by_name(type->kind))
			continue;
		if (type->name)
			vec_push(&rows, { .key = key_of(file, header, type->name), .first = i });
		if (type->kind == BTF_ENUM)
			vec_for_each(member, &type->members)
				vec_push(&rows,
				         { .key = key_of(file, header, member->name), .first = i });
	}
	table_pack(&rows, CHUNK_BTF_NAMES, writer, chunks);
}

void pack_btf(struct btf_file *file, struct btf_options options, struct chunk_writer *writer,
              chunk_vec *chunks)
{
	struct btf_header header = { .type_count = (uint32_t)file->types.count,
		                     .strings_size = (uint32_t)file->strings.size,
		                     .is_split = file->is_split,
		                     .has_signed_enums = file->has_signed_enums,
		                     .is_from_clang = options.is_from_clang };

	if (file->is_split)
		header.base = infer_base(file);
	if (!options.has_dwarf)
		number_units(file, header.base.strings_size);
	btf_header_pack(&header, writer, chunks);
	btf_types_pack(&file->types, writer, chunks);
	btf_strings_pack(file->strings, writer, chunks);
	pack_names(file, &header, options.has_dwarf, writer, chunks);
}

static struct error *parse_sections(enum image_kind kind, struct bytes btf, struct bytes base,
                                    struct arena *arena, struct btf_file *file)
{
	if (base.size)
		return parse_btf_with_base(btf, base, arena, file);
	TRY(parse_btf(btf, arena, file));
	return file->is_split && kind == IMAGE_KERNEL
	               ? error_new("it does not start with the empty string")
	               : NULL;
}

static bool names_clang(struct bytes text)
{
	return text.size && memmem(text.data, text.size, "clang version", strlen("clang version"));
}

struct error *index_btf(struct elf_image *elf, struct image_facts *facts)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	CLEANUP(chunk_writer_free)
	struct chunk_writer writer = { .arena = &facts->arena };
	AUTO_VEC syscall_metadata_vec syscalls = { 0 };
	AUTO_VEC chunk_vec chunks = { 0 };
	enum image_kind kind = elf_image_kind(elf);
	bool has_dwarf = can_read_dwarf(kind, elf_arch(elf)) && elf_has_section(elf, ".debug_info");
	struct section_data btf, base, comment;
	struct btf_file file;

	if (!elf_has_section(elf, ".BTF"))
		return NULL;
	TRY(elf_read_section(elf, ".BTF", NULL, &btf));
	TRY(elf_read_section(elf, ".BTF.base", NULL, &base));
	TRY(elf_read_section(elf, ".comment", NULL, &comment));

	CLEANUP(error_free_p)
	struct error *error = parse_sections(kind, btf.bytes, base.bytes, &scratch, &file);
	if (error) {
		vec_push_in(&facts->arena, &facts->notes,
		            arena_printf(&facts->arena, "its BTF is not used: %s", error->message));
		return NULL;
	}
	if (kind == IMAGE_KERNEL && !has_dwarf)
		TRY(find_syscall_metadata(elf, &syscalls));
	if (kind == IMAGE_KERNEL && has_dwarf)
		writer.compressor.level = LEVEL_BESIDE_DWARF;
	pack_btf(&file, (struct btf_options){ names_clang(comment.bytes), has_dwarf }, &writer,
	         &chunks);
	syscalls_pack(&syscalls, &writer, &chunks);
	vec_for_each(chunk, &chunks)
		vec_push_in(&facts->arena, &facts->chunks, *chunk);
	return NULL;
}
