#include "index/dwarf/index.h"

#include "index/dwarf/image.h"

struct error *read_dwarf_file(struct elf_image *elf, struct runner *runner, struct dwarf_file *file)
{
	const struct {
		const char *name;
		struct bytes *bytes;
	} sections[] = {
		{ ".debug_info", &file->info },
		{ ".debug_abbrev", &file->abbrev },
		{ ".debug_str", &file->str },
		{ ".debug_str_offsets", &file->str_offsets },
		{ ".debug_addr", &file->addr },
		{ ".debug_line", &file->line },
		{ ".debug_line_str", &file->line_str },
		{ ".debug_ranges", &file->ranges },
		{ ".debug_rnglists", &file->rnglists },
		{ ".debug_loc", &file->loc },
		{ ".debug_loclists", &file->loclists },
	};
	struct section_data data;

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		TRY(elf_read_section(elf, sections[i].name, runner, &data));
		*sections[i].bytes = data.bytes;
	}
	file->big_endian = elf_arch(elf)->big_endian;
	return NULL;
}

struct error *read_frame_section(struct elf_image *elf, struct frame_section *frames)
{
	const struct arch *arch = elf_arch(elf);
	bool is_eh_frame = !elf_has_section(elf, ".debug_frame");
	struct section_data data;

	TRY(elf_read_section(elf, is_eh_frame ? ".eh_frame" : ".debug_frame", NULL, &data));
	*frames = (struct frame_section){ data.bytes, data.address, is_eh_frame, arch->big_endian,
		                          arch->pointer_size };
	return NULL;
}

struct error *index_dwarf(struct elf_image *elf, struct elf_image *dwz, string_vec only_functions,
                          struct runner *runner, struct image_facts *facts)
{
	struct dwarf_sections input = { .sections = elf_sections(elf),
		                        .only_functions = only_functions };

	TRY(read_dwarf_file(elf, runner, &input.file));
	if (dwz)
		TRY(read_dwarf_file(dwz, runner, &input.dwz));
	TRY(read_frame_section(elf, &input.frames));
	return index_dwarf_sections(&input, runner, facts);
}
