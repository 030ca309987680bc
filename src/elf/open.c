/* Opens an image: reads its section headers and build-id, and assigns a module its addresses. */
#include <gelf.h>

#include "base/build_id.h"
#include "base/memory.h"
#include "base/str.h"
#include "elf/internal.h"

enum {
	MODULE_BASE = 0x10000000,
	MODULE_SECTION_GAP = 0x1000
};

DEFINE_CLEANUP(Elf *, elf_end)

/* This sets a global, so it is done before there are threads. */
__attribute__((constructor)) static void start_libelf(void)
{
	elf_version(EV_CURRENT);
}

uint64_t elf_expected_size(struct bytes start)
{
	struct reader in = reader_of(start);
	struct bytes ident = read_bytes(&in, EI_NIDENT);

	if (in.failed)
		return 0;

	size_t word = ident.data[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	in.big_endian = ident.data[EI_DATA] == ELFDATA2MSB;
	read_bytes(&in, 8 + 2 * word); /* e_type to e_phoff */
	uint64_t offset = read_fixed(&in, word);
	read_bytes(&in, 10); /* e_flags to e_phnum */
	uint64_t entry_size = read_fixed(&in, 2);
	return MIN(offset, UINT64_MAX / 2) + entry_size * read_fixed(&in, 2);
}

static struct error *libelf_error(void)
{
	return error_new("corrupt or truncated ELF file: %s", elf_errmsg(-1));
}

static bool lies_past_end(const struct elf_image *elf, const struct file_section *section)
{
	return holds_bytes(section) &&
	       (section->header.sh_offset > elf->source.size ||
	        section->header.sh_size > elf->source.size - section->header.sh_offset);
}

static struct error *read_section_headers(struct elf_image *elf, Elf *handle)
{
	size_t count;

	if (elf_getshdrnum(handle, &count) != 0)
		return libelf_error();
	vec_reserve_in(&elf->arena, &elf->all, count);
	for (size_t i = 0; i < count; i++) {
		struct file_section section = { .name = "" };

		if (i && !gelf_getshdr(elf_getscn(handle, i), &section.header))
			return libelf_error();
		if (lies_past_end(elf, &section))
			return error_new("truncated ELF file: section %zu lies past its end", i);
		vec_push_in(&elf->arena, &elf->all, section);
	}
	return NULL;
}

static struct error *name_sections(struct elf_image *elf, size_t names_index)
{
	struct bytes names;

	if (names_index >= elf->all.count)
		return error_new("corrupt ELF file: it has no section names");
	TRY(read_stored(elf, &elf->all.items[names_index], NULL, &names));
	if (!names.size || names.data[names.size - 1])
		return error_new("corrupt ELF file: it has no section names");
	vec_for_each(section, &elf->all) {
		if (section->header.sh_name >= names.size)
			return error_new("corrupt ELF file: a section has no name");
		section->name = (const char *)names.data + section->header.sh_name;
		section->is_gnu_compressed = starts_with(section->name, ".zdebug");
		if (section->is_gnu_compressed)
			section->name = arena_printf(&elf->arena, ".%.64s", section->name + 2);
	}
	return NULL;
}

static struct error *read_headers(struct elf_image *elf)
{
	const struct elf_source *source = &elf->source;
	CLEANUP(elf_end_p)
	Elf *handle = source->memory ? elf_memory((char *)source->memory, source->size)
	                             : elf_begin(source->fd, ELF_C_READ, NULL);
	GElf_Ehdr header;
	size_t names_index;

	if (!handle || !gelf_getehdr(handle, &header))
		return error_new("corrupt or truncated ELF header");
	elf->type = header.e_type;
	elf->machine = header.e_machine;
	elf->word_size = header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	elf->big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
	elf->arch = arch_of_elf(elf->machine, elf->word_size, elf->big_endian);
	if (!header.e_shoff)
		return NULL;

	TRY(read_section_headers(elf, handle));
	/* libelf reports no sections if the file ends before their table does. */
	if (!elf->all.count)
		return error_new("truncated ELF file: its section table lies past its end");
	if (elf_getshdrstrndx(handle, &names_index) != 0)
		return libelf_error();
	return name_sections(elf, names_index);
}

static struct error *lay_out_sections(struct elf_image *elf)
{
	uint64_t next = MODULE_BASE;

	vec_for_each(section, &elf->all) {
		const Elf64_Shdr *header = &section->header;

		if (!(header->sh_flags & SHF_ALLOC))
			continue;
		if (header->sh_size > UINT32_MAX)
			return error_new("section %s is over the limit of 4 GiB", section->name);
		section->address = is_relocatable(elf) ? next : header->sh_addr;
		next += (header->sh_size / MODULE_SECTION_GAP + 2) * MODULE_SECTION_GAP;
		vec_push_in(&elf->arena, &elf->sections,
		            (struct section){ .name = section->name,
		                              .address = section->address,
		                              .size = header->sh_size,
		                              .is_code = header->sh_flags & SHF_EXECINSTR,
		                              .is_writable = header->sh_flags & SHF_WRITE });
		vec_push_in(&elf->arena, &elf->index_of_number,
		            (uint32_t)(section - elf->all.items));
		section->number = (uint32_t)elf->sections.count;
	}
	elf->spans = sections_by_address(&elf->sections,
	                                 is_relocatable(elf) ? ALL_SECTIONS : NONEMPTY_SECTIONS,
	                                 &elf->arena);
	return NULL;
}

/* A linked kernel may keep its relocation sections, but they have been applied. */
static void link_sections(struct elf_image *elf)
{
	for (size_t i = elf->all.count; i-- > 1;) {
		struct file_section *section = &elf->all.items[i];
		uint32_t type = section->header.sh_type, target = section->header.sh_info;

		if (type == SHT_SYMTAB && section->header.sh_size)
			elf->symtab = (uint32_t)i;
		if ((type == SHT_RELA || type == SHT_REL) && is_relocatable(elf) &&
		    target < elf->all.count) {
			section->next_relocations = elf->all.items[target].relocations;
			elf->all.items[target].relocations = (uint32_t)i;
		}
	}
}

/* Ignoring such a table would leave every address and DWARF offset in the module at zero. */
static struct error *check_relocation_format(const struct elf_image *elf)
{
	enum {
		LLVM_SHT_CREL = 0x40000014
	};

	vec_for_each(section, &elf->all)
		if (is_relocatable(elf) && section->header.sh_type == LLVM_SHT_CREL)
			return error_hint(
				error_new("it has CREL relocations (%s), which are not supported",
			                  section->name),
				"build it without -Wa,--crel");
	return NULL;
}

/* vmlinux has no .note.gnu.build-id: the note is one of several in .notes. */
static struct error *read_build_id(struct elf_image *elf)
{
	const struct file_section *own = find_section(elf, ".note.gnu.build-id");
	uint64_t budget = elf->source.size;

	vec_for_each(section, &elf->all) {
		struct bytes notes;

		if ((own ? section != own : section->header.sh_type != SHT_NOTE) ||
		    !holds_bytes(section) || section->header.sh_size > budget)
			continue;
		budget -= section->header.sh_size;
		TRY(read_stored(elf, section, NULL, &notes));
		elf->build_id = build_id_in_notes(elf_reader(elf, notes), &elf->arena);
		if (elf->build_id)
			break;
	}
	return NULL;
}

struct error *elf_image_open(struct elf_source source, struct elf_image **opened)
{
	CLEANUP(elf_image_close_p) struct elf_image *elf = xcalloc(1, sizeof(*elf));

	elf->source = source;
	TRY(read_headers(elf));
	TRY(lay_out_sections(elf));
	link_sections(elf);
	TRY(check_relocation_format(elf));
	TRY(read_build_id(elf));
	*opened = TAKE(elf);
	return NULL;
}

struct error *elf_image_open_flat(struct section_data memory, const struct arch *arch,
                                  flat_section_vec sections, struct elf_image **opened)
{
	CLEANUP(elf_image_close_p) struct elf_image *elf = xmalloc(sizeof(*elf));

	*elf = (struct elf_image){ .source = { -1, memory.bytes.data, memory.bytes.size },
		                   .type = ET_EXEC,
		                   .machine = arch->machine,
		                   .word_size = arch->pointer_size,
		                   .big_endian = arch->big_endian,
		                   .arch = arch,
		                   .flat_address = memory.address };
	vec_push_in(&elf->arena, &elf->all, { .name = "" });
	vec_for_each(flat, &sections) {
		struct file_section section = { .name = flat->name,
			                        .header = { .sh_type = flat->type,
			                                    .sh_flags = flat->flags,
			                                    .sh_addr = flat->address,
			                                    .sh_offset =
			                                            flat->address - memory.address,
			                                    .sh_size = flat->size } };

		if (lies_past_end(elf, &section))
			return error_new("truncated image: %s lies past its end", flat->name);
		vec_push_in(&elf->arena, &elf->all, section);
		vec_push_in(&elf->arena, &elf->flat_sections, *flat);
	}
	TRY(lay_out_sections(elf));
	TRY(read_build_id(elf));
	*opened = TAKE(elf);
	return NULL;
}

bool elf_is_flat(const struct elf_image *elf)
{
	return elf->flat_sections.count;
}

struct error *elf_image_reopen(const struct elf_image *elf, struct elf_image **copy)
{
	struct section_data memory = { { elf->source.memory, elf->source.size },
		                       elf->flat_address };

	TRY(elf_is_flat(elf) ? elf_image_open_flat(memory, elf->arch, elf->flat_sections, copy)
	                     : elf_image_open(elf->source, copy));
	if (elf->has_only_kallsyms) {
		(*copy)->symbols = elf->symbols;
		(*copy)->has_read_symbols = (*copy)->has_only_kallsyms = true;
	}
	(*copy)->release = arena_strdup(&(*copy)->arena, elf->release);
	return NULL;
}

void elf_image_close(struct elf_image *elf)
{
	if (!elf)
		return;
	vec_for_each(buffer, &elf->buffers)
		free(*buffer);
	arena_free(&elf->arena);
	free(elf);
}

struct file_section *find_section(const struct elf_image *elf, const char *name)
{
	vec_for_each(section, &elf->all)
		if (streq(section->name, name))
			return section;
	return NULL;
}

const char *elf_build_id(const struct elf_image *elf)
{
	return elf->build_id;
}

const struct arch *elf_arch(const struct elf_image *elf)
{
	return elf->arch;
}

const char *elf_release(const struct elf_image *elf)
{
	return elf->release;
}

enum image_kind elf_image_kind(const struct elf_image *elf)
{
	return is_relocatable(elf) ? IMAGE_MODULE : IMAGE_KERNEL;
}

const section_vec *elf_sections(const struct elf_image *elf)
{
	return &elf->sections;
}

place_t elf_place(const struct elf_image *elf, uint64_t address)
{
	return place_in_span(span_at_address(&elf->spans, address), address);
}
