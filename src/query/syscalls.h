/* sys_NAME: the entry point that the system call table has under the name that strace prints. */
#pragma once

#include "target/target.h"

struct syscall_hit {
	const char *name; /* sys_NAME, as it matched */
	const struct symbol_hit *entry;
	bool is_renamed; /* the entry point has another name */
};
typedef VEC(struct syscall_hit) syscall_hit_vec;

/*
 * The system calls that a name matches, but for those whose symbol is plainly sys_NAME. Renamed
 * ones come last. `only` is as for target_symbols, and the result lives as long as the target.
 */
syscall_hit_vec find_syscalls(struct target *target, struct image *only, enum match match,
                              const char *name);

/*
 * The symbol that serves sys_NAME in this kernel if it has another name, or NULL. A function of
 * vmlinux that is called sys_NAME, or wraps that, is then another system call.
 */
const struct symbol_hit *renamed_syscall_entry(struct target *target, const char *name);

/* NAME, inside `symbol`, if that is the native wrapper of sys_NAME ("__x64_sys_NAME"); or NULL. */
const char *syscall_of_wrapper(const struct arch *arch, const char *symbol);

/* Whether a glob matches a sys_NAME that leads to this symbol. */
bool syscall_matches(struct target *target, const char *glob, const char *symbol);

/* Whether the native table lacks sys_NAME's wrapper, so that no 64-bit program can reach it. */
bool syscall_is_unlisted(const struct arch *arch, const char *call);
