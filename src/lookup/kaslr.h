/* Reads run-time addresses, which KASLR has moved, by the symbols that a log prints beside them. */
#pragma once

#include "lookup/kernel_log.h"
#include "target/target.h"

enum address_fit {
	FIT_UNKNOWN,
	FIT_YES,
	FIT_NO, /* wherever the kernel was loaded, that address is not in that symbol */
};

/*
 * For a reference with a symbol and an address. If it fits and lacks an offset, `completed` gets
 * the offset and the size.
 */
enum address_fit fit_address(struct target *target, const struct log_ref *ref,
                             struct symbol_ref *completed);

/* From a Kernel Offset line, else from a symbol with its address. False if neither is there. */
bool find_kernel_offset(struct target *target, const struct kernel_log *log,
                        const struct log_report *report, uint64_t *offset);
