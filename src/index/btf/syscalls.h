/*
 * The parameters of a kernel's system calls, from the struct syscall_metadata that
 * CONFIG_FTRACE_SYSCALLS keeps for each. BTF has only the wrappers, which take a pt_regs.
 */
#pragma once

#include "elf/elf.h"
#include "facts/btf.h"

/* Appends to a heap vector. The strings are the image's. */
MUST_CHECK struct error *find_syscall_metadata(struct elf_image *elf, syscall_metadata_vec *found);
