#include "arch/arch.h"

#include <elf.h>

#include "base/str.h"

/* The Makefile defines ARCHITECTURES as ARCH(NAME) for each architecture's file or folder. */
#define ARCH(name) extern const struct arch arch_##name;
ARCHITECTURES
#undef ARCH

#define ARCH(name) &arch_##name,
static const struct arch *const supported[] = { ARCHITECTURES };
#undef ARCH

#define LITTLE(string, id, size)                                          \
	{                                                                 \
		.name = (string), .machine = (id), .pointer_size = (size) \
	}
#define BIG(string, id, size)                                                                 \
	{                                                                                     \
		.name = (string), .machine = (id), .pointer_size = (size), .big_endian = true \
	}

#define DESCRIPTORS(string, id, is_big)                                                       \
	{                                                                                     \
		.name = (string), .machine = (id), .pointer_size = 8, .big_endian = (is_big), \
		.may_use_descriptors = true                                                   \
	}

/* The other machines that Linux runs on. Names are stored, so each variant has its own. */
static const struct arch others[] = {
	LITTLE("i386", EM_386, 4),
	LITTLE("arm", EM_ARM, 4),
	BIG("armeb", EM_ARM, 4),
	BIG("aarch64_be", EM_AARCH64, 8),
	BIG("ppc", EM_PPC, 4),
	LITTLE("ppcle", EM_PPC, 4),
	DESCRIPTORS("ppc64", EM_PPC64, true),
	BIG("s390", EM_S390, 4),
	LITTLE("riscv32", EM_RISCV, 4),
	BIG("mips", EM_MIPS, 4),
	LITTLE("mipsel", EM_MIPS, 4),
	BIG("mips64", EM_MIPS, 8),
	LITTLE("mips64el", EM_MIPS, 8),
	LITTLE("loongarch32", EM_LOONGARCH, 4),
	LITTLE("loongarch64", EM_LOONGARCH, 8),
	BIG("sparc", EM_SPARC, 4),
	BIG("sparc64", EM_SPARCV9, 8),
	BIG("parisc", EM_PARISC, 4),
	DESCRIPTORS("parisc64", EM_PARISC, true),
	LITTLE("sh", EM_SH, 4),
	BIG("sheb", EM_SH, 4),
	LITTLE("alpha", EM_ALPHA, 8),
	DESCRIPTORS("ia64", EM_IA_64, false),
	BIG("m68k", EM_68K, 4),
	LITTLE("arc", EM_ARCV2, 4),
	BIG("arceb", EM_ARCV2, 4),
	LITTLE("arcompact", EM_ARC_COMPACT, 4),
	LITTLE("csky", EM_CSKY, 4),
	LITTLE("hexagon", EM_QDSP6, 4),
	BIG("microblaze", EM_MICROBLAZE, 4),
	LITTLE("microblazeel", EM_MICROBLAZE, 4),
	LITTLE("nios2", EM_ALTERA_NIOS2, 4),
	BIG("openrisc", EM_OPENRISC, 4),
	LITTLE("xtensa", EM_XTENSA, 4),
	BIG("xtensaeb", EM_XTENSA, 4),
};

/* Supported ones come first, so a new one overrides its row above. NULL at the end. */
static const struct arch *nth_arch(size_t index)
{
	if (index < ARRAY_SIZE(supported))
		return supported[index];
	index -= ARRAY_SIZE(supported);
	return index < ARRAY_SIZE(others) ? &others[index] : NULL;
}

const struct arch *arch_of_elf(uint16_t machine, unsigned pointer_size, bool big_endian)
{
	const struct arch *arch;

	for (size_t i = 0; (arch = nth_arch(i)); i++)
		if (arch->machine == machine && arch->pointer_size == pointer_size &&
		    arch->big_endian == big_endian)
			break;
	return arch;
}

const struct arch *arch_by_name(const char *name)
{
	const struct arch *arch;

	for (size_t i = 0; (arch = nth_arch(i)); i++)
		if (streq(arch->name, name))
			break;
	return arch;
}

const struct arch_register *arch_register_by_number(const struct arch *arch, unsigned dwarf_number)
{
	for (size_t i = 0; i < arch->register_count; i++) {
		const struct arch_register *reg = &arch->registers[i];

		if (reg->dwarf_number >= 0 && (unsigned)reg->dwarf_number == dwarf_number)
			return reg;
	}
	return NULL;
}

const struct arch_register *arch_register_by_name(const struct arch *arch, const char *name)
{
	for (size_t i = 0; i < arch->register_count; i++)
		if (streq(arch->registers[i].name, name))
			return &arch->registers[i];
	return NULL;
}

bool arch_stores_address(const struct arch *arch, uint32_t type)
{
	for (size_t i = 0; i < arch->relocation_count; i++)
		if (arch->relocations[i].type == type)
			return arch->relocations[i].size == sizeof(uint64_t) &&
			       !arch->relocations[i].apply;
	return false;
}
