/* All that differs between architectures. Each is described by one file or folder in here. */
#pragma once

#include "arch/calling_convention.h"
#include "arch/instruction.h"
#include "arch/relocation.h"
#include "arch/syscall_table.h"

struct arch_register {
	const char *name;          /* as the fetch syntax spells it, without the % */
	int dwarf_number;          /* -1 if it has none */
	uint16_t offset;           /* in struct pt_regs */
	const char *bpftrace_name; /* for its reg(); NULL if that takes `name` */
};

struct arch {
	const char *name; /* as `uname -m` prints it: "x86_64", "aarch64" */
	uint16_t machine; /* e_machine */
	uint8_t pointer_size;
	bool big_endian;
	bool char_is_signed; /* by its C ABI */
	/* CONFIG_HAVE_FUNCTION_DESCRIPTORS: a function's symbol may name a descriptor in .opd. */
	bool may_use_descriptors;
	/* The assembler's .L labels stay in an object's symbols, for the linker's relaxation. */
	bool keeps_local_labels;
	bool crash_prints_calls; /* the crash utility's frames are calls, not return addresses */

	/* Each group below is empty if the architecture has no file here, or its file omits it. */

	const struct arch_relocation *relocations;
	size_t relocation_count;
	uint32_t relative_relocation; /* the type in a position-independent kernel's .rela.dyn */

	const struct arch_register *registers; /* every name that the kernel accepts */
	size_t register_count;

	const struct calling_convention *convention; /* NULL: no variable can be read */
	bool runs_bpf; /* the tests run the output of the BPF back ends on it */

	const char *syscall_prefix;           /* of the native wrappers: "__x64_" */
	bool has_unprefixed_wrappers;         /* sys_NAME itself may take a struct pt_regs */
	unsigned long direct_wrappers_until;  /* before this release, they take the arguments */
	uint16_t syscall_argument_offsets[6]; /* in struct pt_regs, as a wrapper reads them */
	struct syscall_table syscalls;

	const struct code_rules *code;
};

/* NULL if Linux runs on no such machine. */
const struct arch *arch_of_elf(uint16_t machine, unsigned pointer_size, bool big_endian);
/* NULL if unknown. */
const struct arch *arch_by_name(const char *name);

/* Whether we know its registers. Without them, no variable can be read. */
static inline bool arch_has_registers(const struct arch *arch)
{
	return arch->register_count;
}

/* NULL if a probe cannot read it. */
const struct arch_register *arch_register_by_number(const struct arch *arch, unsigned dwarf_number);
const struct arch_register *arch_register_by_name(const struct arch *arch, const char *name);

/* Whether this type of relocation stores S + A in 64 bits. */
bool arch_stores_address(const struct arch *arch, uint32_t type);
