#include "boot/flat_format.h"

#include <elf.h>

#include "boot/container.h"

enum {
	/* Documentation/arch/arm64/booting.rst, and riscv's boot-image-header.rst */
	HEADER_IMAGE_SIZE = 16,
	HEADER_FLAGS = 24,
	FLAG_BIG_ENDIAN = 1,
};

/* arch/arm64/kernel/vmlinux.lds.S */
static const struct known_section arm64_sections[] = {
	{ ".text", "_stext", SHF_EXECINSTR, NULL },
	{ ".rodata", "_etext", 0, NULL },
	{ ".init.text", "_sinittext", SHF_EXECINSTR, NULL },
	{ ".exit.text", "_einittext", SHF_EXECINSTR, NULL },
	{ ".altinstructions", "__alt_instructions", 0, NULL },
	{ ".init.data", "__alt_instructions_end", SHF_WRITE, NULL },
	{ ".data..percpu", "__per_cpu_start", SHF_WRITE, NULL },
	{ ".hyp.data..percpu", "__per_cpu_end", SHF_WRITE, NULL },
	{ ".data", "_sdata", SHF_WRITE, NULL },
	{ 0 },
};

/* arch/riscv/kernel/vmlinux.lds.S */
static const struct known_section riscv64_sections[] = {
	{ ".text", "_stext", SHF_EXECINSTR, NULL },
	{ NULL, "_etext", 0, NULL },
	{ ".init.text", "_sinittext", SHF_EXECINSTR, NULL },
	{ ".exit.text", "_einittext", SHF_EXECINSTR, NULL },
	{ ".init.data", "__exittext_end", SHF_WRITE, NULL },
	{ ".data..percpu", "__per_cpu_start", SHF_WRITE, NULL },
	{ ".init.rela", "__per_cpu_end", 0, NULL },
	{ ".alternative", "__alt_start", 0, NULL },
	{ NULL, "__alt_end", 0, NULL },
	{ ".rodata", "__start_rodata", 0, NULL },
	{ ".data", "_data", SHF_WRITE, NULL },
	{ 0 },
};

/* Of the code that .altinstructions points to, which no symbol marks. Empty if it is unknown. */
static struct address_range range_of_replacements(const struct boot_kernel *kernel)
{
	struct address_range table =
		range_between(kernel, "__alt_instructions", "__alt_instructions_end");
	struct address_range after = { table.end, kernel->extent.end };

	if (!memory_in(kernel, table).size)
		return (struct address_range){ 0 };
	for (const struct alternative_layout *layout = kernel->arch->code->alternative_layouts;
	     layout->size; layout++) {
		struct address_range range = { UINT64_MAX, 0 };
		uint64_t entry = table.start;

		for (; entry < table.end; entry += layout->size) {
			uint64_t code = relative_pointer_at(kernel, entry + 4);

			if (!address_in(after, code))
				break;
			range.start = MIN(range.start, code);
			range.end =
				MAX(range.end,
			            code + number_in_memory(kernel, entry + layout->size - 1, 1));
		}
		if (entry == table.end)
			return range;
	}
	return (struct address_range){ 0 };
}

static uint64_t start_of_replacements(const struct boot_kernel *kernel)
{
	return range_of_replacements(kernel).start;
}

static uint64_t end_of_replacements(const struct boot_kernel *kernel)
{
	return range_of_replacements(kernel).end;
}

/* arch/s390/kernel/vmlinux.lds.S */
static const struct known_section s390_sections[] = {
	{ ".text", "_stext", SHF_EXECINSTR, NULL },
	{ ".rodata", "_etext", 0, NULL },
	{ ".data", "__start_ro_after_init", SHF_WRITE, NULL },
	{ ".init.text", "_sinittext", SHF_EXECINSTR, NULL },
	{ ".exit.text", "_einittext", SHF_EXECINSTR, NULL },
	{ ".altinstructions", "__alt_instructions", 0, NULL },
	{ ".altinstr_replacement", NULL, SHF_EXECINSTR, start_of_replacements },
	{ ".init.data", NULL, SHF_WRITE, end_of_replacements },
	{ ".amode31.text", "_stext_amode31", SHF_EXECINSTR, NULL },
	{ ".init.data", "_etext_amode31", SHF_WRITE, NULL },
	{ ".data..percpu", "__per_cpu_start", SHF_WRITE, NULL },
	{ 0 },
};

const struct flat_format s390_flat_format = { .arch = "s390x", .sections = s390_sections };

/* The ranges leave out small negative numbers, which data is full of. */
static const struct flat_format arm64 = {
	.arch = "aarch64",
	.link_range = { 0xffff000000000000, 0xffffffff00000000 },
	.sections = arm64_sections,
};

static const struct flat_format riscv64 = {
	.arch = "riscv64",
	.link_range = { 0xffffffe000000000, 0xffffffffc0000000 },
	.has_rodata_after_init = true,
	.sections = riscv64_sections,
};

static const struct flat_format *format_of(struct bytes image)
{
	switch (boot_format_of(image)) {
	case BOOT_ARM64_IMAGE:
		return &arm64;
	case BOOT_RISCV_IMAGE:
		return &riscv64;
	default:
		return NULL;
	}
}

bool is_flat_image(struct bytes image)
{
	return format_of(image);
}

struct error *read_flat_header(struct bytes image, struct flat_header *header)
{
	if (le64_at(image, HEADER_FLAGS) & FLAG_BIG_ENDIAN)
		return error_new("a big-endian Image, which is not supported");
	if (pe_file_size(image) > image.size)
		return error_new("truncated Image: its data lies past its end");
	*header = (struct flat_header){ .format = format_of(image),
		                        .memory_size = le32_at(image, HEADER_IMAGE_SIZE) };
	return NULL;
}
