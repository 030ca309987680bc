#include "index/btf/index.h"

#include "facts/table_pack.h"
#include "index/btf/split.h"
#include "index/btf/syscalls.h"
#include "index/btf/trim.h"
#include "index/btf/units.h"
#include "index/index.h"

enum {
	/* Of zstd. It saves a tenth, in time that is not felt while the DWARF is being indexed. */
	LEVEL_BESIDE_DWARF = 6
};

uint8_t btf_rank(const struct elf_image *elf)
{
	if (elf_has_section(elf, ".BTF"))
		return has_readable_dwarf(elf) ? BTF_BESIDE_DWARF : BTF_FROM_SECTION;
	return elf_has_section(elf, ".modinfo") && elf_image_kind(elf) == IMAGE_MODULE
	               ? BTF_KNOWN_ABSENT
	               : 0;
}

/* NULL if it is among the base's strings. */
static const char *own_name(const struct btf_file *file, const struct btf_header *header,
                            uint32_t offset)
{
	uint32_t first = header->base.strings_size;

	return offset >= first && offset - first < file->strings.size
	               ? (const char *)file->strings.data + (offset - first)
	               : NULL;
}

static uint64_t key_of(const struct btf_file *file, const struct btf_header *header,
                       uint32_t offset)
{
	const char *name = own_name(file, header, offset);

	return name ? btf_name_key(name) : BTF_NAME_IN_BASE;
}

/* A kernel's FWD gives the offset by which a module that defines the tag knows its name. */
static bool is_found_by_name(const struct btf_type *type, struct btf_options options)
{
	if (type->kind == BTF_FWD)
		return !options.is_module && !type->size;
	if (options.has_dwarf)
		return type->kind == BTF_FUNC;
	return type->kind != BTF_OTHER && type->kind != BTF_DATASEC && type->kind != BTF_DECL_TAG &&
	       type->kind != BTF_TYPE_TAG;
}

static void pack_tags(const struct btf_file *file, const struct btf_header *header,
                      struct chunk_writer *writer, chunk_vec *chunks)
{
	AUTO_VEC table rows = { 0 };

	vec_for_each(type, &file->types) {
		const char *name = own_name(file, header, type->name);

		if (btf_defines_tag(type) || type->kind == BTF_TYPEDEF)
			vec_push(&rows, { .key = name ? typedef_key(name)
			                              : btf_base_tag_key(type->name) });
		for (size_t i = 0; type->kind == BTF_ENUM && i < type->members.count; i++) {
			uint32_t offset = type->members.items[i].name;

			name = own_name(file, header, offset);
			vec_push(&rows,
			         { .key = name ? enumerator_key(name) : btf_base_tag_key(offset) });
		}
	}
	table_pack(&rows, CHUNK_BTF_TAGS, writer, chunks);
}

static void pack_names(const struct btf_file *file, const struct btf_header *header,
                       struct btf_options options, struct chunk_writer *writer, chunk_vec *chunks)
{
	AUTO_VEC table rows = { 0 };

	for (size_t i = 0; i < file->types.count; i++) {
		const struct btf_type *type = &file->types.items[i];

		if (!is_found_by_name(type, options))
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
	pack_names(file, &header, options, writer, chunks);
	if (options.is_module && !options.has_dwarf)
		pack_tags(file, &header, writer, chunks);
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
	bool has_dwarf = has_readable_dwarf(elf);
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
	if (kind == IMAGE_KERNEL && has_dwarf) {
		trim_btf(&file, &scratch);
		writer.level = LEVEL_BESIDE_DWARF;
	}
	pack_btf(
		&file,
		(struct btf_options){ kind == IMAGE_MODULE, names_clang(comment.bytes), has_dwarf },
		&writer, &chunks);
	syscalls_pack(&syscalls, &writer, &chunks);
	vec_for_each(chunk, &chunks)
		vec_push_in(&facts->arena, &facts->chunks, *chunk);
	return NULL;
}
