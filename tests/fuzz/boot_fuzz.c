/* A boot image as `add` reads it: its containers, kallsyms, relocations, tables and code. */
#include <string.h>

#include "base/memory.h"
#include "huge_allocations.h"
#include "index/index.h"
#include "input/boot_image.h"
#include "input/separate.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct error *index_file(struct elf_file *file, struct image_facts *facts)
{
	struct identity identity;
	enum elf_role role;

	TRY(boot_image_open(&file->input, &file->elf));
	TRY(load_kallsyms(file->elf));
	TRY(elf_identify(file->elf, "vmlinuz", &role, &identity));
	if (role != ELF_ROLE_IMAGE || !identity.arch)
		return NULL;
	TRY(rank_parts(file->elf, &identity));
	/* DWARF and BTF have fuzzers of their own. */
	identity.ranks[PART_DWARF] = identity.ranks[PART_TYPES] = identity.ranks[PART_BTF] = 0;
	return index_image(file->elf, &identity, (struct index_options){ 0 }, facts);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(elf_file_close) struct elf_file file = { 0 };
	struct image_facts facts = { 0 };

	struct error *error = input_adopt(memcpy(xmalloc(size), data, size), size, &file.input);
	if (!error && file.input.content == CONTENT_BOOT_IMAGE) {
		error = index_file(&file, &facts);
		boot_image_release(&facts.arena, &file.input);
	}
	error_free(error);
	arena_free(&facts.arena);
	return 0;
}
