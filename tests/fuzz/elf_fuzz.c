/* A file as `add` reads it: compression, ELF headers, symbols, relocations and code tables. */
#include <string.h>

#include "base/memory.h"
#include "huge_allocations.h"
#include "index/index.h"
#include "input/separate.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_everything(struct elf_image *elf)
{
	static const char *const names[] = { ".debug_info", ".debug_line", ".debug_str" };
	struct section_data section;
	relocation_vec relocations;
	struct elf_link link;

	error_free(elf_debug_link(elf, &link));
	error_free(elf_dwz_link(elf, &link));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		error_free(elf_read_section(elf, names[i], NULL, &section));
	for (uint32_t number = 0; number <= elf_sections(elf)->count; number++) {
		error_free(elf_read_allocated(elf, number, &section));
		error_free(elf_relocations(elf, number, &relocations));
	}
}

static struct error *index_file(struct elf_file *file, struct image_facts *facts)
{
	struct identity identity;
	enum elf_role role;

	TRY(elf_image_open(file->input.source, &file->elf));
	TRY(elf_identify(file->elf, "fuzz.ko", &role, &identity));
	if (role != ELF_ROLE_IMAGE || !identity.arch)
		return NULL;
	read_everything(file->elf);
	TRY(rank_parts(file->elf, &identity));
	/* DWARF has a fuzzer of its own. */
	identity.ranks[PART_DWARF] = identity.ranks[PART_TYPES] = 0;
	return index_image(file->elf, &identity, (struct index_options){ 0 }, facts);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(elf_file_close) struct elf_file file = { 0 };
	struct image_facts facts = { 0 };

	struct error *error = input_adopt(memcpy(xmalloc(size), data, size), size, &file.input);
	if (!error && file.input.content == CONTENT_ELF)
		error = index_file(&file, &facts);
	error_free(error);
	arena_free(&facts.arena);
	return 0;
}
