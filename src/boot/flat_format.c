#include "boot/flat_format.h"

#include <elf.h>

#include "boot/container.h"

/* arch/arm64/kernel/vmlinux.lds.S */
static const struct known_section arm64_sections[] = {
	{ ".text", "_stext", SHF_EXECINSTR },
	{ ".rodata", "_etext", 0 },
	{ ".init.text", "_sinittext", SHF_EXECINSTR },
	{ ".exit.text", "_einittext", SHF_EXECINSTR },
	{ ".altinstructions", "__alt_instructions", 0 },
	{ ".init.data", "__alt_instructions_end", SHF_WRITE },
	{ ".data..percpu", "__per_cpu_start", SHF_WRITE },
	{ ".hyp.data..percpu", "__per_cpu_end", SHF_WRITE },
	{ ".data", "_sdata", SHF_WRITE },
	{ 0 },
};

/* arch/riscv/kernel/vmlinux.lds.S */
static const struct known_section riscv64_sections[] = {
	{ ".text", "_stext", SHF_EXECINSTR },
	{ NULL, "_etext", 0 },
	{ ".init.text", "_sinittext", SHF_EXECINSTR },
	{ ".exit.text", "_einittext", SHF_EXECINSTR },
	{ ".init.data", "__exittext_end", SHF_WRITE },
	{ ".data..percpu", "__per_cpu_start", SHF_WRITE },
	{ ".init.rela", "__per_cpu_end", 0 },
	{ ".alternative", "__alt_start", 0 },
	{ NULL, "__alt_end", 0 },
	{ ".rodata", "__start_rodata", 0 },
	{ ".data", "_data", SHF_WRITE },
	{ 0 },
};

/* The ranges leave out small negative numbers, which data is full of. */
static const struct flat_format arm64 = {
	.machine = EM_AARCH64,
	.link_range = { 0xffff000000000000, 0xffffffff00000000 },
	.sections = arm64_sections,
};

static const struct flat_format riscv64 = {
	.machine = EM_RISCV,
	.link_range = { 0xffffffe000000000, 0xffffffffc0000000 },
	.has_rodata_after_init = true,
	.sections = riscv64_sections,
};

const struct flat_format *flat_format_of(struct bytes image)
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
