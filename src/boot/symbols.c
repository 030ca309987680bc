/* The symbols of a stripped vmlinux. */
#include "boot/boot.h"
#include "boot/kernel.h"

enum {
	MAX_SECTIONS = 256 /* a kernel has about 40 */
};

void give_symbols(struct boot_kernel *kernel, struct elf_image *elf)
{
	vec_for_each(bound, &kernel->bounds)
		vec_push_in(kernel->arena, &kernel->symbols, *bound);
	elf_use_kallsyms(elf, kernel->symbols, kernel->notes, kernel->arena);
}

static struct error *map_sections(struct elf_image *elf, struct boot_kernel *kernel)
{
	const section_vec *sections = elf_sections(elf);

	if (sections->count > MAX_SECTIONS)
		return error_new("it has more sections than the limit of %d", MAX_SECTIONS);
	for (uint32_t i = 0; i < sections->count; i++) {
		const struct section *section = &sections->items[i];
		struct section_data data;

		/* Per-CPU data may be linked at 0. */
		if (!section->address)
			continue;
		TRY(elf_read_allocated(elf, i + 1, &data));
		vec_push_in(kernel->arena, &kernel->memory, data);
		kernel->extent.start = MIN(kernel->extent.start, section->address);
		kernel->extent.end = MAX(kernel->extent.end, section->address + section->size);
	}
	return NULL;
}

struct error *boot_load_kallsyms(struct elf_image *elf)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	struct boot_kernel kernel = { .arch = elf_arch(elf),
		                      .arena = &arena,
		                      .extent.start = UINT64_MAX };
	const struct arch *arch = kernel.arch;
	struct kallsyms_table table;
	struct section_data rodata;

	if (!arch || !arch->code || arch->pointer_size != 8)
		return error_new(
			"kallsyms is read only on x86-64, arm64, s390x, ppc64le and riscv64");
	TRY(elf_read_section(elf, ".rodata", NULL, &rodata));
	TRY(kallsyms_decode(rodata.bytes, arch->big_endian, &arena, &table));
	kallsyms_rebase(&table, kallsyms_base(&table, rodata, arch->big_endian));
	kernel.symbols = table.entries;
	TRY(map_sections(elf, &kernel));
	TRY(verify_symbols(&kernel));
	find_tables(&kernel, elf);
	give_symbols(&kernel, elf);
	return NULL;
}
