/* Parses a reference to code as a user or the kernel writes it: vfs_read+0x1a/0x90 [mod]. */
#pragma once

#include "base/str.h"
#include "base/vec.h"

/* Whatever the input leaves out is NULL or 0. */
struct symbol_ref {
	const char *text; /* as it was written */
	const char *module;
	const char *build_id; /* the module's */
	const char *symbol;   /* NULL if `offset` is an address */
	uint64_t offset;
	uint64_t size;
	/* The rest is known from where the reference stood, and is not set here. */
	bool is_return_address; /* so the instruction that is meant is the call before it */
	bool is_unreliable;     /* a "? " frame: found on the stack, but not by the unwinder */
	bool is_from_kernel;    /* printed by %pS, so no module means vmlinux */
	const char *event;      /* for the place of a kprobe definition; "" if that names none */
};

/* [MOD:]SYM[+OFF[/SIZE]][ [MOD[ BUILD-ID]]], or [MOD:]ADDRESS. False if `text` is neither. */
bool symbol_ref_parse(const char *text, struct arena *arena, struct symbol_ref *ref);

/* Reads SYM[+OFF[/SIZE]][ [MOD[ BUILD-ID]]] at the start of `*text`, and moves past it. */
bool symbol_ref_scan(const char **text, struct arena *arena, struct symbol_ref *ref);

/* The parts of a reference, for the parsers of logs. Each moves past what it reads. */

/* Hex after 0x, else in `base`. False if there is no digit, or the number does not fit. */
bool scan_number(const char **text, unsigned base, uint64_t *value);
/* " [MOD]", or with CONFIG_STACKTRACE_BUILD_ID " [MOD BUILD-ID]", as __sprint_symbol writes. */
void scan_module_suffix(const char **text, struct arena *arena, struct symbol_ref *ref);

bool is_symbol_char(char c);
