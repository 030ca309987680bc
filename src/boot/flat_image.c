/* A flat image is a copy of memory. This divides it into sections, by its symbols. */
#include <elf.h>

#include "boot/boot.h"
#include "boot/flat_relocation.h"

/* On arm64 _etext is aligned to 64 KiB, and the zeros before it are in no section. */
static uint64_t end_of_code(const struct boot_kernel *kernel)
{
	struct bytes text = memory_in(kernel, kernel->text);
	size_t below = vec_upper_bound(&kernel->symbols, address, kernel->text.end - 1);
	uint64_t size = text.size;

	while (size >= 4 && !le32_at(text, size - 4))
		size -= 4;
	return MAX(kernel->text.start + size, kernel->symbols.items[below - 1].address);
}

static void add_section(const struct boot_kernel *kernel, flat_section_vec *sections,
                        struct flat_section section)
{
	if (section.name && section.size)
		vec_push_in(kernel->arena, sections, section);
}

static void add_allocated_sections(const struct boot_kernel *kernel,
                                   const struct known_section *known, uint64_t file_end,
                                   flat_section_vec *sections)
{
	struct flat_section open = { ".head.text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR,
		                     kernel->extent.start, 0 };
	uint64_t bss = address_of_symbol(kernel, "__bss_start") ?: file_end;

	for (; known->start || known->locate; known++) {
		uint64_t start = known->locate ? known->locate(kernel)
		                               : address_of_symbol(kernel, known->start);

		if (start < open.address || start > MIN(bss, file_end))
			continue;
		open.size = (start == kernel->text.end && open.address == kernel->text.start
		                     ? end_of_code(kernel)
		                     : start) -
		            open.address;
		add_section(kernel, sections, open);
		open = (struct flat_section){ known->name, SHT_PROGBITS, SHF_ALLOC | known->flags,
			                      start, 0 };
	}
	/* Without the bounds of the alternatives, nothing says where the exit text ends. */
	if (open.flags & SHF_EXECINSTR)
		open = (struct flat_section){ ".init.data", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE,
			                      open.address, 0 };
	open.size = MAX(MIN(bss, file_end), open.address) - open.address;
	add_section(kernel, sections, open);
	add_section(kernel, sections,
	            (struct flat_section){ ".bss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE, bss,
	                                   MAX(kernel->extent.end, bss) - bss });
}

/* These lie within .rodata, so they are not allocated: no place is in them. */
static void add_inner_section(const struct boot_kernel *kernel, flat_section_vec *sections,
                              const char *name, uint32_t type, struct bytes bytes)
{
	const struct section_data *image = kernel->memory.items;

	if (bytes.size)
		add_section(kernel, sections,
		            (struct flat_section){
				    name, type, 0,
				    image->address + (uint64_t)(bytes.data - image->bytes.data),
				    bytes.size });
}

static struct error *list_sections(const struct boot_kernel *kernel,
                                   const struct flat_format *format, flat_section_vec *sections)
{
	const struct section_data *image = kernel->memory.items;
	struct bytes notes = find_notes(kernel);
	uint64_t file_end = image->address + image->bytes.size;

	if (address_of_symbol(kernel, "_edata") > file_end)
		return error_new("truncated Image: its data lies past its end");
	if (!notes.size)
		return error_new("its build-id cannot be told from those of the files within it");
	add_allocated_sections(kernel, format->sections, file_end, sections);
	add_inner_section(kernel, sections, ".notes", SHT_NOTE, notes);
	add_inner_section(kernel, sections, ".BTF", SHT_PROGBITS, find_btf(kernel));
	return NULL;
}

/* Relocates the image, and gives the symbols their addresses. */
static struct error *read_symbols(const struct flat_header *header, uint8_t *memory, size_t size,
                                  struct boot_kernel *kernel)
{
	struct section_data image = { { memory, size }, header->start };
	bool big_endian = kernel->arch->big_endian;
	struct kallsyms_table table;

	TRY(kallsyms_decode(image.bytes, big_endian, kernel->arena, &table));
	if (header->start) {
		TRY(apply_listed_relocations(header, memory, size));
		kallsyms_rebase(&table, kallsyms_base(&table, image, big_endian));
	} else {
		TRY(relocate_flat_image(header->format, memory, size, &table, &image.address));
	}
	kernel->symbols = table.entries;
	kernel->extent = (struct address_range){ image.address,
		                                 image.address + MAX(header->memory_size, size) };
	vec_push_in(kernel->arena, &kernel->memory, image);
	return verify_symbols(kernel);
}

struct error *boot_open_flat_image(const struct flat_header *header, uint8_t *memory, size_t size,
                                   struct elf_image **elf)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	const struct flat_format *format = header->format;
	struct boot_kernel kernel = { .arch = arch_by_name(format->arch), .arena = &arena };
	flat_section_vec sections = { 0 };

	TRY(read_symbols(header, memory, size, &kernel));
	if (format->has_rodata_after_init)
		kernel.read_only =
			(struct address_range){ kernel.init_text.end, kernel.extent.start + size };
	find_tables(&kernel, NULL);
	TRY(list_sections(&kernel, format, &sections));
	TRY(elf_image_open_flat(kernel.memory.items[0], kernel.arch, sections, elf));
	give_symbols(&kernel, *elf);
	return NULL;
}
