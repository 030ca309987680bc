/* The ways in which a user, or a kernel's log, names a place in the code. */
#pragma once

#include "base/vec.h"

/* Whatever the text leaves out is NULL or 0. */
struct symbol_ref {
	const char *text; /* the part of the input that it was read from */
	const char *module;
	const char *build_id; /* the module's */
	const char *symbol;   /* NULL if `offset` is an address */
	uint64_t offset;
	uint64_t size;
	bool is_return_address; /* what matters is the call before it */
	bool is_unreliable;     /* a "? " frame: found on the stack, but not by the unwinder */
	bool is_from_kernel;    /* which names the module of every symbol that has one */
	const char *event;      /* set, if only to "", for the place of a kprobe definition */
};
typedef VEC(struct symbol_ref) symbol_ref_vec;

/* [MOD:]SYM[+OFF[/SIZE]][ [MOD[ BUILD-ID]]], or [MOD:]ADDRESS. False if `text` is neither. */
bool symbol_ref_parse(const char *text, struct arena *arena, struct symbol_ref *mention);

/* What earlier lines of a log say about later ones. { 0 } is its start. */
struct log_state {
	bool in_report;      /* a bare SYM+OFF/SIZE is a frame of a backtrace */
	const char *pc;      /* the faulting place, until the backtrace has repeated it */
	const char *release; /* the one that the last report named */
};

/*
 * Appends, in `arena`, what one line mentions: the whole line as symbol_ref_parse reads it, or each
 * SYM+OFF/SIZE in a line of dmesg or of a trace. Other text is passed over.
 */
void symbol_refs_in_line(struct log_state *log, const char *line, bool is_indented,
                         struct arena *arena, symbol_ref_vec *mentions);
