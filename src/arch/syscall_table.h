/*
 * Where an architecture's system call table departs from the rule that the call NAME is served by
 * sys_NAME. Names of existing calls are ABI, so this holds for every release.
 */
#pragma once

#include <stdint.h>

/* A row of the table whose entry point has another name. Both names start with "sys_". */
struct renamed_syscall {
	const char *name;
	const char *entry;
};

/* The wrappers of another ABI: PREFIXsys_NAME and PREFIXcompat_sys_NAME. */
struct syscall_abi {
	const char *prefix;
	uint16_t argument_offsets[6]; /* in struct pt_regs */
	uint8_t argument_size;        /* the bytes of each register that the wrapper takes */
};

/* Each array ends with an empty element, and may be NULL. */
struct syscall_table {
	const struct renamed_syscall *renamed;
	/* Globs for the NAME of entry points that are built, but are not in the native table. */
	const char *const *unlisted;
	const struct syscall_abi *other_abis;
};

/* The rows that every 64-bit table has. */
/* clang-format off */
#define COMMON_RENAMED_SYSCALLS \
	{ "sys_fstat", "sys_newfstat" }, \
	{ "sys_sendfile", "sys_sendfile64" }, \
	{ "sys_umount2", "sys_umount" }, \
	{ "sys_uname", "sys_newuname" }
/* Those of the tables that are older than the generic one, and have stat and lstat. */
#define STAT_RENAMED_SYSCALLS { "sys_stat", "sys_newstat" }, { "sys_lstat", "sys_newlstat" }
/* Calls with 16-bit ids, 32-bit times or 64-bit values in two registers, and superseded ones. */
#define COMMON_UNLISTED_SYSCALLS \
	"*16", "*32", "bdflush", "fstatfs64", "gethostname", "llseek", "mmap_pgoff", "nice", \
	"recv", "send", "sigpending", "sigprocmask", "sigsuspend", "statfs64", "sync_file_range2"
/* clang-format on */
