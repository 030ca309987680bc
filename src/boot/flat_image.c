/* An Image is a flat copy of memory. This divides it into sections, by its symbols. */
#include <elf.h>

#include "boot/boot.h"
#include "boot/container.h"
#include "boot/flat_relocation.h"

enum {
	/* Documentation/arch/arm64/booting.rst, and riscv's boot-image-header.rst */
	HEADER_IMAGE_SIZE = 16,
	HEADER_FLAGS = 24,
	FLAG_BIG_ENDIAN = 1,

	NOTE_HEADER_SIZE = 16, /* with the name "GNU" */
	MAX_BUILD_ID_SIZE = 64,
	NOTES_OF_ELF_WITHIN = 4096,
	MAX_BUILD_ID_NOTES = 1024,

	/* struct btf_header */
	BTF_HDR_LEN = 4,
	BTF_TYPE_OFF = 8,
	BTF_TYPE_LEN = 12,
	BTF_STR_OFF = 16,
	BTF_STR_LEN = 20,
	BTF_HEADER_SIZE = 24,
};

static struct address_range range_between(const struct boot_kernel *kernel, const char *start,
                                          const char *end)
{
	return (struct address_range){ address_of_symbol(kernel, start),
		                       address_of_symbol(kernel, end) };
}

static struct bytes bytes_in(const struct boot_kernel *kernel, struct address_range range)
{
	return bytes_at(memory_at(kernel, range.start), 0, range.end - range.start);
}

static struct bytes read_only_data(const struct boot_kernel *kernel)
{
	return bytes_in(kernel, kernel->read_only);
}

/* Moves `*offset` to the next occurrence at or after it. */
static bool find_next(struct bytes bytes, uint64_t *offset, const char *pattern, size_t size)
{
	struct bytes rest = bytes_from(bytes, *offset);
	const uint8_t *found = rest.size ? memmem(rest.data, rest.size, pattern, size) : NULL;

	if (found)
		*offset = (uint64_t)(found - bytes.data);
	return found;
}

/* The vDSOs have build-ids too, but each follows an ELF header. Empty unless one is left. */
static struct bytes find_build_id_note(struct bytes rodata)
{
	static const char type_and_name[] = "\3\0\0\0GNU";
	struct bytes found = { 0 };
	unsigned seen = 0;

	for (uint64_t at = 8; find_next(rodata, &at, type_and_name, sizeof(type_and_name)); at++) {
		uint64_t note = at - 8, size = le32_at(rodata, note + 4);
		uint64_t before = MIN(note, NOTES_OF_ELF_WITHIN);

		if (++seen > MAX_BUILD_ID_NOTES)
			return (struct bytes){ 0 };
		if (le32_at(rodata, note) != sizeof(ELF_NOTE_GNU) || size > MAX_BUILD_ID_SIZE ||
		    memmem(rodata.data + note - before, before, ELFMAG, SELFMAG))
			continue;
		if (found.size)
			return (struct bytes){ 0 };
		found = bytes_at(rodata, note, NOTE_HEADER_SIZE + size);
	}
	return found;
}

/* Preloaded BPF programs bring BTF of their own, which is far smaller. */
static struct bytes find_btf(struct bytes rodata)
{
	static const char magic[] = "\x9f\xeb\1"; /* with the version and the flags */
	static const char kernel_type[] = "\0task_struct";
	struct bytes largest = { 0 };

	for (uint64_t at = 0; find_next(rodata, &at, magic, sizeof(magic)); at++) {
		struct bytes header = bytes_from(rodata, at);
		struct bytes btf = bytes_at(header, 0,
		                            BTF_HEADER_SIZE + le32_at(header, BTF_STR_OFF) +
		                                    le32_at(header, BTF_STR_LEN));

		if (le32_at(header, BTF_HDR_LEN) == BTF_HEADER_SIZE &&
		    le32_at(header, BTF_TYPE_OFF) == 0 &&
		    le32_at(header, BTF_TYPE_LEN) == le32_at(header, BTF_STR_OFF) &&
		    btf.size > largest.size)
			largest = btf;
	}
	if (!find_next(largest, &(uint64_t){ 0 }, kernel_type, sizeof(kernel_type)))
		return (struct bytes){ 0 };
	return largest;
}

/* _etext is aligned to 64 KiB, and the zeros before it are in no section. */
static uint64_t end_of_code(const struct boot_kernel *kernel)
{
	struct bytes text = bytes_in(kernel, kernel->text);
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

	for (; known->start; known++) {
		uint64_t start = address_of_symbol(kernel, known->start);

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
	struct bytes notes =
		bytes_in(kernel, range_between(kernel, "__start_notes", "__stop_notes"));
	struct bytes btf = bytes_in(kernel, range_between(kernel, "__start_BTF", "__stop_BTF"));
	uint64_t file_end = image->address + image->bytes.size;

	if (address_of_symbol(kernel, "_edata") > file_end)
		return error_new("truncated Image: its data lies past its end");
	if (!notes.size)
		notes = find_build_id_note(read_only_data(kernel));
	if (!notes.size)
		return error_new("its build-id cannot be told from those of the files within it");
	add_allocated_sections(kernel, format->sections, file_end, sections);
	add_inner_section(kernel, sections, ".notes", SHT_NOTE, notes);
	add_inner_section(kernel, sections, ".BTF", SHT_PROGBITS,
	                  btf.size ? btf : find_btf(read_only_data(kernel)));
	return NULL;
}

bool is_flat_image(struct bytes image)
{
	return flat_format_of(image);
}

struct error *boot_check_flat_header(struct bytes image)
{
	if (le64_at(image, HEADER_FLAGS) & FLAG_BIG_ENDIAN)
		return error_new("a big-endian Image, which is not supported");
	if (pe_file_size(image) > image.size)
		return error_new("truncated Image: its data lies past its end");
	return NULL;
}

struct error *boot_open_flat_image(uint8_t *memory, size_t size, struct elf_image **elf)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	struct bytes image = { memory, size };
	const struct flat_format *format = flat_format_of(image);
	struct boot_kernel kernel = { .arch = arch_of_elf(format->machine, 8, false),
		                      .arena = &arena };
	flat_section_vec sections = { 0 };
	struct kallsyms_table table;
	uint64_t start;

	TRY(kallsyms_decode(image, &arena, &table));
	TRY(relocate_flat_image(format, memory, size, &table, &start));
	kernel.symbols = table.entries;
	kernel.extent =
		(struct address_range){ start,
		                        start + MAX(le32_at(image, HEADER_IMAGE_SIZE), size) };
	vec_push_in(&arena, &kernel.memory, { image, start });
	TRY(verify_symbols(&kernel));
	if (format->has_rodata_after_init)
		kernel.read_only = (struct address_range){ kernel.init_text.end, start + size };
	find_tables(&kernel, NULL);
	TRY(list_sections(&kernel, format, &sections));
	TRY(elf_image_open_flat((struct section_data){ image, start }, kernel.arch, sections, elf));
	give_symbols(&kernel, *elf);
	return NULL;
}
