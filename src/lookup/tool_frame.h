/* Parses a line that is one frame of a stack from ftrace, perf, bpftrace, bcc, drgn or crash. */
#pragma once

#include "lookup/log_ref.h"

enum frame_form {
	NOT_A_FRAME,
	FRAME_OF_USER_SPACE,
	FRAME_INLINED, /* perf repeats the address in the next frame, under its real symbol */
	FRAME_BARE,    /* a symbol or an address, and nothing else */
	FRAME_MARKED,  /* with a number, an address or an arrow, which only a stack has */
};

/* Sets `frame`. Its kind is ADDRESS_UNKNOWN where only the frame's position can tell. */
enum frame_form parse_tool_frame(const char *message, struct arena *arena, struct log_ref *frame);

/* Reads a kernel or user address of 8 to 16 digits, as ADDRESS, 0xADDRESS or [<ADDRESS>]. */
bool scan_address(const char **text, uint64_t *address);
/* Reads what may follow a symbol: ftrace's " <ADDRESS>", or trace-cmd's " (ADDRESS)". */
void scan_sym_addr(const char **text, struct log_ref *ref);
/* Reads SYM[+OFF[/SIZE]][ [MOD]], and sets the text and `lacks_offset` too. */
bool scan_symbol(const char **text, struct arena *arena, struct log_ref *ref);
